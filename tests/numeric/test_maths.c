/* The portable functions against the C library's, in extended precision. */
#include <math.h>
#include <sleef.h>
#include <stdbool.h>

#include "numeric/maths.h"
#include "numeric/stream.h"
#include "support/suite.h"

static double exp_of(double x)
{
    return maths_exp(x);
}

static double log_of_power(double x)
{
    return maths_log(exp2(x));
}

static long double exact_log_of_power(long double x)
{
    return logl(exp2((double)x));
}

static double power_of_three(double x)
{
    return maths_pow(3, x);
}

static long double exact_power_of_three(long double x)
{
    return powl(3, x);
}

static const struct {
    double (*ours)(double);
    long double (*exact)(long double);
    double from, to, ulps;
} RANGES[] = {
    {exp_of, expl, -1, 1, 0.52},
    {exp_of, expl, -700, 700, 0.52},
    {exp_of, expl, -745, -699, 1},
    {exp_of, expl, 699, 709.7, 1},
    {exp_of, expl, 709.78271, 709.782712893, 1},
    {power_of_three, exact_power_of_three, 646.072065, 646.072067, 4},
    {maths_log, logl, 0.3, 3, 1},
    {maths_log, logl, 1 - 1e-9, 1 + 1e-9, 1},
    {log_of_power, exact_log_of_power, -1070, 1023, 1},
    {maths_log1p, log1pl, -0.999, 5, 2},
    {maths_log1p, log1pl, -1e-15, 1e-15, 2},
    {maths_sin, sinl, -100, 100, 1},
    {maths_cos, cosl, -1e12, 1e12, 1},
    {maths_erfc, erfcl, 0, 8, 2},
};

START_TEST(stays_within_its_error)
{
    Stream stream = stream_for(1, (uint64_t)_i);
    double worst = 0;
    for (int i = 0; i < 100000; i++) {
        double x = RANGES[_i].from + (RANGES[_i].to - RANGES[_i].from) * stream_unit(&stream);
        long double exact = RANGES[_i].exact(x);
        double size = fabs((double)exact), ulp = nextafter(size, INFINITY) - size;
        double error = (double)(fabsl(RANGES[_i].ours(x) - exact) / ulp);
        worst = error > worst || isnan(error) ? error : worst;
    }
    ck_assert_double_lt(worst, RANGES[_i].ulps);
}

static bool same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

START_TEST(special_values_follow_c99)
{
    const double values[] = {0, -0.0, INFINITY, -INFINITY, NAN, -1e300};
    double x = values[_i];
    ck_assert(same(maths_exp(x), exp(x)));
    ck_assert(same(maths_log(x), log(x)));
    ck_assert(same(maths_log1p(x), log1p(x)));
    ck_assert(same(maths_atan2(x, -1), atan2(x, -1)));
    ck_assert(same(maths_pow(x, 0), 1));
    ck_assert(same(maths_pow(x, 2), pow(x, 2)));
    ck_assert(same(maths_pow(x, 0.5), pow(x, 0.5)));
}

START_TEST(exact_cases_are_exact)
{
    ck_assert_double_eq(maths_log(1), 0);
    ck_assert_double_eq(maths_exp(1), M_E);
    ck_assert_double_eq(maths_log(M_E), 1);
    ck_assert_double_eq(maths_pow(10, 15), 1e15);
    ck_assert_double_eq(maths_pow(-2, -3), -0.125);
    ck_assert_double_eq(maths_pow(49, 0.5), 7);
    ck_assert(maths_log1p(-1) == -INFINITY);
    ck_assert(maths_exp(710) == INFINITY);
    ck_assert(maths_exp(0x1.62e42fefa39efp+9) == 0x1.fffffffffff2ap+1023); /* the last finite one */
    ck_assert(maths_exp(0x1.62e42fefa39f0p+9) == INFINITY);
    ck_assert(maths_pow(0x1.fffffffffffffp+1023, 1) == 0x1.fffffffffffffp+1023);
    ck_assert(maths_pow(-10, 309) == -INFINITY);
}

static bool squares_decide_as_roots_do(double root)
{
    double least = maths_least_square(root), greatest = maths_greatest_square(root);
    double square = nextafter(nextafter(nextafter(root * root, 0), 0), 0);
    bool agrees = true;
    for (int i = 0; i < 7; i++) {
        agrees &= (square < least) == (sqrt(square) < root) &&
                  (square >= least) == (sqrt(square) >= root) &&
                  (square <= greatest) == (sqrt(square) <= root) &&
                  (square > greatest) == (sqrt(square) > root);
        square = isnan(square) ? 1 : nextafter(square, INFINITY);
    }
    return agrees;
}

START_TEST(a_root_can_be_compared_by_its_square)
{
    const double special[] = {0, -0.0, -1, 1, 15, 5e-324, 1e300, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < LENGTH_OF(special); i++)
        ck_assert(squares_decide_as_roots_do(special[i]));
    for (int i = -5600; i < 5200; i++)
        ck_assert(squares_decide_as_roots_do(exp2(i / 10.0)));
}

static bool have_same_bits(double one, double other)
{
    return isnan(one) ? isnan(other) : one == other && signbit(one) == signbit(other);
}

/* A CPU with no SSE2 uses the plain functions. The arguments are near 0, and then of every size. */
START_TEST(vector_code_gives_the_bits_of_plain_code)
{
    Stream stream = stream_for(7, 0);
    int differences = 0;
    for (int i = 0; i < 100000; i++) {
        int exponent = i % 2 ? (int)stream_below(&stream, 2100) - 1075 : i % 12;
        double x = ldexp(stream_unit(&stream) - 0.5, exponent);
        double y = i % 3 ? 8 * stream_unit(&stream) - 4 : -(double)stream_below(&stream, 9);
        double power = Sleef_cinz_powd1_u10purec(x, y);
        differences += !have_same_bits(maths_sin(x), Sleef_cinz_sind1_u10purec(x)) ||
                       !have_same_bits(maths_cos(x), Sleef_cinz_cosd1_u10purec(x)) ||
                       !have_same_bits(maths_tanh(x), Sleef_cinz_tanhd1_u10purec(x)) ||
                       !have_same_bits(maths_pow(x, y), power);
    }
    ck_assert_int_eq(differences, 0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, stays_within_its_error, 0, LENGTH_OF(RANGES));
    tcase_add_loop_test(tests, special_values_follow_c99, 0, 6);
    tcase_add_test(tests, vector_code_gives_the_bits_of_plain_code);
    tcase_add_test(tests, exact_cases_are_exact);
    tcase_add_test(tests, a_root_can_be_compared_by_its_square);
}
