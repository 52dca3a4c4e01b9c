/* Sums that give the bits of a plain loop, sooner. */
#ifndef ORRERY_NUMERIC_SUM_H
#define ORRERY_NUMERIC_SUM_H

#include "base/value.h"

/* What adding each int in turn to a float gives. */
double float_sum_of_ints(const Value *ints, uint32_t count);

#endif
