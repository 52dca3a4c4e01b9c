/* Elementary functions that give the same bits on every CPU, which the C library's do not. They
 * use no fused multiply-add, so compile with -ffp-contract=off. Special values follow C99, and
 * errors are below 1 ulp unless stated. */
#ifndef ORRERY_NUMERIC_MATHS_H
#define ORRERY_NUMERIC_MATHS_H

#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

/* Lets the compiler share and move calls. */
#define MATHS_PURE __attribute__((const))

MATHS_PURE double maths_log(double x);
MATHS_PURE double maths_log1p(double x); /* within 2 ulp */
MATHS_PURE double maths_sin(double x);
MATHS_PURE double maths_cos(double x);
MATHS_PURE double maths_atan2(double y, double x);
MATHS_PURE double maths_tan(double x);
MATHS_PURE double maths_tanh(double x);
MATHS_PURE double maths_log10(double x);
MATHS_PURE double maths_lgamma(double x);
MATHS_PURE double maths_hypot(double x, double y);
MATHS_PURE double maths_pow(double base, double exponent); /* within 4 ulp above 1.797e308 */
MATHS_PURE double maths_erfc(double x);                    /* within 2 ulp */

/* Several floats can have one rounded root. For any s that is not negative, sqrt(s) < root just
 * when s is below the first of these, and sqrt(s) <= root just when s is at most the second. */
MATHS_PURE double maths_least_square(double root);
MATHS_PURE double maths_greatest_square(double root);

/* ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact. */
#define MATHS_LN2_HIGH 0x1.62e42feep-1
#define MATHS_LN2_LOW 0x1.a39ef35793c76p-33

enum { MATHS_EXP_STEPS = 128 };

/* 2^(i / MATHS_EXP_STEPS), rounded, and what the rounding lost. */
extern const double maths_exp_table[MATHS_EXP_STEPS][2];

MATHS_PURE double maths_exp_extreme(double x);

/* Inline, because a Metropolis step is little else. With x = steps * ln 2 / 128 + r, the table
 * gives 2^(steps / 128), and r is so small that five terms of Taylor's series give e^r. */
ALWAYS_INLINE double maths_exp(double x)
{
    if (UNLIKELY(!(__builtin_fabs(x) < 700)))
        return maths_exp_extreme(x);
    /* Adding 1.5 * 2^52 rounds to a whole number and leaves it in the low bits. */
    double shifted = x * (MATHS_EXP_STEPS * 0x1.71547652b82fep0) + 0x1.8p52;
    double steps = shifted - 0x1.8p52;
    double r =
        x - steps * (MATHS_LN2_HIGH / MATHS_EXP_STEPS) - steps * (MATHS_LN2_LOW / MATHS_EXP_STEPS);
    double square = r * r;
    double growth =
        r + square * (1.0 / 2 + r * (1.0 / 6)) + square * square * (1.0 / 24 + r * (1.0 / 120));
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    const double *root = maths_exp_table[bits % MATHS_EXP_STEPS];
    uint64_t power_bits = (bits / MATHS_EXP_STEPS + 1023) << 52;
    double power;
    memcpy(&power, &power_bits, sizeof power);
    return (root[0] + (root[1] + root[0] * growth)) * power;
}

#endif
