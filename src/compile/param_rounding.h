/* Comparisons that allow for rounding, for a job's `where`.
 *
 * Params are typed as decimals, which floats hold only nearly, so 0.1 + 0.2 + 0.7 is not 1. Two
 * sides are therefore equal if they differ by less than their arithmetic may have erred. That error
 * goes with the size of the terms, and not of the result, so 0.1 + 0.2 - 0.3 equals 0. */
#ifndef ORRERY_COMPILE_PARAM_ROUNDING_H
#define ORRERY_COMPILE_PARAM_ROUNDING_H

#include "compile/check_code.h"

/* Whether it has only numbers, params, locals, operators and calls. */
bool expr_is_plain_arithmetic(const Expr *expr);

/* `exact` compares two floats that are plain arithmetic. */
orr_status allow_for_rounding(Checker *c, const Expr *exact, const Expr **result);

#endif
