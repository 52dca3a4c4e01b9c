/* SLEEF's "cinz" functions are those that it keeps the same on every CPU. Its logarithm and
 * exponential are slow for an inner loop, so they serve only the rare arguments. */
#include "numeric/maths.h"

#include <float.h>
#include <math.h>
#include <sleef.h>

/* Even for one number, SLEEF's code for vectors is up to a third quicker than its plain C. */
#ifdef __SSE2__
#define SLEEF_OF(name, x) Sleef_cinz_##name##d2_u10sse2(_mm_set1_pd(x))[0]
#define SLEEF_POW(x, y) Sleef_cinz_powd2_u10sse2(_mm_set1_pd(x), _mm_set1_pd(y))[0]
#else
#define SLEEF_OF(name, x) Sleef_cinz_##name##d1_u10purec(x)
#define SLEEF_POW Sleef_cinz_powd1_u10purec
#endif

/* Before SLEEF 3.8, exp and pow overflowed a little too early, at a result of 1.79769e308. From
 * there on they are worked out here, so that the version makes no difference. */
#define EXP_EARLY_OVERFLOW 0x1.62e42fe102c83p+9
#define POW_EARLY_OVERFLOW 1.79768999999e308

double maths_exp_extreme(double x)
{
    if (!(x > EXP_EARLY_OVERFLOW))
        return Sleef_cinz_expd1_u10purec(x);
    /* e^x = 2^1024 e^r, where r is tiny unless the result overflows. */
    double r = x - 1024 * MATHS_LN2_HIGH - 1024 * MATHS_LN2_LOW;
    return (1 + (r + r * r * (1.0 / 2 + r * (1.0 / 6)))) * 0x1p1023 * 2;
}

/* With z = s^2, the sum of 2 z^k / (2k + 1) for k from 1: that is, 2 atanh(s) / s - 2. */
static double atanh_excess(double z)
{
    double z2 = z * z, z4 = z2 * z2;
    double early = 2.0 / 3 + z * (2.0 / 5) + z2 * (2.0 / 7 + z * (2.0 / 9));
    double middle = 2.0 / 11 + z * (2.0 / 13) + z2 * (2.0 / 15 + z * (2.0 / 17));
    double late = 2.0 / 19 + z * (2.0 / 21);
    return z * (early + z4 * (middle + z4 * late));
}

/* With x = 2^k (1 + f) and s = f / (2 + f), log x = k ln 2 + 2 atanh(s). The terms are arranged so
 * that the largest, f, is exact, and only small corrections carry rounding errors. */
double maths_log(double x)
{
    if (UNLIKELY(!(x >= DBL_MIN && x <= DBL_MAX)))
        return Sleef_cinz_logd1_u10purec(x);
    const uint64_t root_of_half = 0x3fe6a09e667f3bcdU;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    int64_t exponent = (int64_t)(bits - root_of_half) >> 52;
    bits -= (uint64_t)exponent << 52;
    double near_one;
    memcpy(&near_one, &bits, sizeof near_one);
    double k = (double)exponent, f = near_one - 1, s = f / (2 + f), half_square = f * f / 2;
    double small = s * (half_square + atanh_excess(s * s)) + k * MATHS_LN2_LOW;
    return k * MATHS_LN2_HIGH + (f - (half_square - small));
}

double maths_log1p(double x)
{
    double sum = 1 + x, rounded = maths_log(sum);
    return isfinite(rounded) ? rounded + (x - (sum - 1)) / sum : rounded;
}

double maths_sin(double x)
{
    return SLEEF_OF(sin, x);
}

double maths_cos(double x)
{
    return SLEEF_OF(cos, x);
}

double maths_atan2(double y, double x)
{
    return Sleef_cinz_atan2d1_u10purec(y, x);
}

double maths_pow(double base, double exponent)
{
    /* Squares are most of what models ask for, and a product rounds once and is far quicker. */
    if (exponent == 2)
        return base * base;
    double power = SLEEF_POW(base, exponent);
    if (!(fabs(power) >= POW_EARLY_OVERFLOW))
        return power;
    double root = SLEEF_POW(fabs(base), exponent / 2);
    return exponent == 1 ? base : copysign(root * root, power);
}

double maths_erfc(double x)
{
    return Sleef_cinz_erfcd1_u15purec(x);
}

double maths_tan(double x)
{
    return Sleef_cinz_tand1_u10purec(x);
}

double maths_tanh(double x)
{
    return SLEEF_OF(tanh, x);
}

double maths_log10(double x)
{
    return Sleef_cinz_log10d1_u10purec(x);
}

double maths_lgamma(double x)
{
    return Sleef_cinz_lgammad1_u10purec(x);
}

double maths_hypot(double x, double y)
{
    return Sleef_cinz_hypotd1_u05purec(x, y);
}

/* The rounded square is within a step or two of the answer. A NaN passes through. */
double maths_least_square(double root)
{
    double square = root <= 0 ? 0 : root * root;
    while (sqrt(square) < root)
        square = nextafter(square, INFINITY);
    while (square > 0 && sqrt(nextafter(square, 0)) >= root)
        square = nextafter(square, 0);
    return square;
}

double maths_greatest_square(double root)
{
    if (root == INFINITY)
        return root;
    return nextafter(maths_least_square(nextafter(root, INFINITY)), -INFINITY);
}
