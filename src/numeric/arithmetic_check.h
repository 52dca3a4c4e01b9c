/* Finds out whether the code that includes it was compiled to follow IEEE 754 to the bit. Some
 * compilers default to fast maths, and a site's wrapper can add flags after ours. Such a build
 * agrees with itself, so only known answers show it up. */
#ifndef ORRERY_NUMERIC_ARITHMETIC_CHECK_H
#define ORRERY_NUMERIC_ARITHMETIC_CHECK_H

#include <stdbool.h>

#include "numeric/maths.h"

/* Hides a constant from the optimiser, which would fold it exactly whatever the flags. */
static inline double at_run_time(double x)
{
    volatile double hidden = x;
    return hidden;
}

/* Bits are compared, because under fast maths even == is not to be trusted. */
static inline bool has_bits(double x, uint64_t expected)
{
    double stored = at_run_time(x);
    uint64_t bits;
    memcpy(&bits, &stored, sizeof bits);
    return bits == expected;
}

/* Returns what the compiler has done wrong, as the end of a sentence, or NULL. */
static inline const char *arithmetic_fault(void)
{
    if (!has_bits(at_run_time(0.5) + 0x1p53 - 0x1p53, 0) ||
        !has_bits(maths_exp(at_run_time(0.5)), 0x3ffa61298e1e069c))
        return "reorders sums";
    if (!has_bits(at_run_time(1 + 0x1p-30) * at_run_time(1 - 0x1p-30) - 1, 0))
        return "fuses a product with a sum";
    if (!has_bits(at_run_time(5) / 3, 0x3ffaaaaaaaaaaaab))
        return "turns a division into a product";
    if (!has_bits(at_run_time(-0.0) + 0.0, 0))
        return "ignores the sign of zero";
    if (!__builtin_isnan(at_run_time(0) / at_run_time(0)))
        return "assumes that there is no NaN";
    if (!has_bits(at_run_time(0x1p-1022) * 0.5, 0x0008000000000000))
        return "rounds tiny numbers to zero";
    return NULL;
}

#endif
