/* Arithmetic, comparisons and logic: a = b OP c. */
#ifndef ORRERY_ENGINE_OPS_NUMBER_H
#define ORRERY_ENGINE_OPS_NUMBER_H

#include <math.h>

#include "engine/ops/frame.h"
#include "numeric/maths.h"

#define INT_OPERATION(name, result)                                                                \
    OPERATION(name)                                                                                \
    {                                                                                              \
        return result_int(a, result);                                                              \
    }
#define FLOAT_OPERATION(name, result)                                                              \
    OPERATION(name)                                                                                \
    {                                                                                              \
        return result_float(a, result);                                                            \
    }
#define CHECKED_OPERATION(name, overflows, left, right)                                            \
    OPERATION(name)                                                                                \
    {                                                                                              \
        int64_t result;                                                                            \
        return UNLIKELY(overflows(left, right, &result)) ? fail_overflow(f)                        \
                                                         : result_int(a, result);                  \
    }

/* As round, with no call for the usual sizes. Among those, no sum is rounded up to a whole number.
 */
ALWAYS_INLINE double float_round(double x)
{
    return LIKELY(x >= 0.5 && x < 0x1p52) ? (double)(int64_t)(x + 0.5) : round(x);
}

/* As fmod, which takes a step for each bit of the quotient. With a whole divisor, the product and
 * the difference here are exact, so a remainder that is in range is the true one. */
ALWAYS_INLINE double float_remainder(double dividend, double divisor)
{
    if (dividend > 0 && dividend < 0x1p52 && divisor >= 1 && divisor < 0x1p52 &&
        divisor == (double)(int64_t)divisor) {
        double rest = dividend - (double)(int64_t)(dividend / divisor) * divisor;
        if (LIKELY(rest >= 0))
            return rest;
    }
    return fmod(dividend, divisor);
}

/* The remainder takes the divisor's sign. */
ALWAYS_INLINE double float_modulo(double dividend, double divisor)
{
    double rest = float_remainder(dividend, divisor);
    if (rest == 0)
        return copysign(0, divisor);
    return (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

/* Not floor(a / b), whose division may round up to a whole number: this agrees with the modulo. */
ALWAYS_INLINE double float_floor_divide(double dividend, double divisor)
{
    if (divisor == 0)
        return dividend / divisor;
    double rest = float_remainder(dividend, divisor);
    return float_round((dividend - rest) / divisor) - (rest != 0 && (rest < 0) != (divisor < 0));
}

ALWAYS_INLINE Flow result_whole(Frame *f, Value *a, double whole)
{
    if (LIKELY(whole >= -0x1p63 && whole < 0x1p63))
        return result_int(a, (int64_t)whole);
    return whole == whole ? FAIL(f, "integer overflow: %g does not fit an int", whole)
                          : FAIL(f, "a NaN cannot be made an int");
}

/* clang-format off */
INT_OPERATION(MOVE, b->i)
INT_OPERATION(ADD_COUNT, b->i + c->i) /* of bools, which cannot overflow */
INT_OPERATION(MIN_INT, c->i < b->i ? c->i : b->i)
INT_OPERATION(MAX_INT, c->i > b->i ? c->i : b->i)
CHECKED_OPERATION(ADD_INT, __builtin_add_overflow, b->i, c->i)
CHECKED_OPERATION(SUBTRACT_INT, __builtin_sub_overflow, b->i, c->i)
CHECKED_OPERATION(MULTIPLY_INT, __builtin_mul_overflow, b->i, c->i)
CHECKED_OPERATION(NEGATE_INT, __builtin_sub_overflow, 0, b->i)
CHECKED_OPERATION(ABS_INT, __builtin_mul_overflow, b->i, b->i < 0 ? -1 : 1)

FLOAT_OPERATION(TO_FLOAT, (double)b->i)
FLOAT_OPERATION(NEGATE_FLOAT, -b->f)
FLOAT_OPERATION(ADD_FLOAT, b->f + c->f)
FLOAT_OPERATION(SUBTRACT_FLOAT, b->f - c->f)
FLOAT_OPERATION(MULTIPLY_FLOAT, b->f * c->f)
FLOAT_OPERATION(DIVIDE_FLOAT, b->f / c->f)
FLOAT_OPERATION(FLOOR_DIVIDE_FLOAT, float_floor_divide(b->f, c->f))
FLOAT_OPERATION(MODULO_FLOAT, float_modulo(b->f, c->f))
FLOAT_OPERATION(POWER_FLOAT, maths_pow(b->f, c->f))
FLOAT_OPERATION(ABS_FLOAT, fabs(b->f))
FLOAT_OPERATION(MIN_FLOAT, c->f < b->f ? c->f : b->f)
FLOAT_OPERATION(MAX_FLOAT, c->f > b->f ? c->f : b->f)
FLOAT_OPERATION(SQRT, sqrt(b->f))
FLOAT_OPERATION(LEAST_SQUARE, maths_least_square(b->f))
FLOAT_OPERATION(GREATEST_SQUARE, maths_greatest_square(b->f))
FLOAT_OPERATION(EXP, maths_exp(b->f))
FLOAT_OPERATION(LOG, maths_log(b->f))
FLOAT_OPERATION(SIN, maths_sin(b->f))
FLOAT_OPERATION(COS, maths_cos(b->f))
FLOAT_OPERATION(TAN, maths_tan(b->f))
FLOAT_OPERATION(TANH, maths_tanh(b->f))
FLOAT_OPERATION(LOG10, maths_log10(b->f))
FLOAT_OPERATION(LGAMMA, maths_lgamma(b->f))
FLOAT_OPERATION(HYPOT, maths_hypot(b->f, c->f))
FLOAT_OPERATION(ATAN2, maths_atan2(b->f, c->f))

INT_OPERATION(EQUAL_INT, b->i == c->i)
INT_OPERATION(UNEQUAL_INT, b->i != c->i)
INT_OPERATION(LESS_INT, b->i < c->i)
INT_OPERATION(AT_MOST_INT, b->i <= c->i)
INT_OPERATION(EQUAL_FLOAT, b->f == c->f)
INT_OPERATION(UNEQUAL_FLOAT, b->f != c->f)
INT_OPERATION(LESS_FLOAT, b->f < c->f)
INT_OPERATION(AT_MOST_FLOAT, b->f <= c->f)
INT_OPERATION(NOT, b->i ^ 1)
INT_OPERATION(AND, b->i & c->i)
INT_OPERATION(OR, b->i | c->i)
/* clang-format on */

OPERATION(FLOOR)
{
    return result_whole(f, a, floor(b->f));
}

OPERATION(CEIL)
{
    return result_whole(f, a, ceil(b->f));
}

OPERATION(ROUND)
{
    return result_whole(f, a, float_round(b->f));
}

OPERATION(TRUNCATE)
{
    return result_whole(f, a, b->f);
}

OPERATION(FLOOR_DIVIDE_INT)
{
    if (UNLIKELY(c->i == 0))
        return FAIL(f, "integer division by zero");
    if (UNLIKELY(c->i == -1))
        return op_NEGATE_INT(f, a, b, c, d, k, site);
    int64_t rest = b->i % c->i;
    return result_int(a, b->i / c->i - (rest != 0 && (rest ^ c->i) < 0));
}

OPERATION(MODULO_INT)
{
    if (UNLIKELY(c->i == 0))
        return FAIL(f, "integer division by zero");
    int64_t rest = UNLIKELY(c->i == -1) ? 0 : b->i % c->i;
    return result_int(a, rest != 0 && (rest ^ c->i) < 0 ? rest + c->i : rest);
}

OPERATION(POWER_INT)
{
    int64_t base = b->i, exponent = c->i, result = 1;
    if (UNLIKELY(exponent < 0))
        return FAIL(f, "an int to the negative exponent %" PRId64 "; make the base a float",
                    exponent);
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 && __builtin_mul_overflow(result, base, &result))
            return fail_overflow(f);
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return fail_overflow(f);
    }
    return result_int(a, result);
}

#endif
