/* Each sampler against its law, by a chi-squared test. The laws use the C library's functions. */
#include <math.h>

#include "numeric/draw.h"
#include "support/suite.h"

enum { BINS = 200 };

typedef enum Law {
    EXPONENTIAL,
    NORMAL,
    GAMMA,
    WEIBULL,
    TRIANGULAR,
    UNIFORM_INT,
    GEOMETRIC,
    POISSON,
    BINOMIAL
} Law;

/* Bins run from `from` in steps of `width`, and the first and last take the tails. */
typedef struct Case {
    Law law;
    int thousands; /* of draws */
    double a, b, from, width;
} Case;

static const Case CASES[] = {
    {EXPONENTIAL, 10000, 0, 0, 0, 0.07}, /* enough to see the ziggurats' tails and wedges */
    {NORMAL, 10000, 0, 0, -5, 0.05},
    {GAMMA, 300, 0.2, 3, 0, 0.05},
    {GAMMA, 300, 1, 1, 0, 0.05},
    {GAMMA, 300, 7.5, 2, 0, 0.25},
    {WEIBULL, 300, 0.5, 2, 0, 0.1},
    {WEIBULL, 300, 4, 10, 0, 0.1},
    {TRIANGULAR, 300, 0, 0, -2, 0.05},
    {TRIANGULAR, 300, -2, 0, -2, 0.05},
    {TRIANGULAR, 300, 8, 0, -2, 0.05},
    {UNIFORM_INT, 300, -5, 150, -10, 1},
    {GEOMETRIC, 300, 1.5, 0, 0, 1},
    {GEOMETRIC, 300, 40, 0, 0, 1},
    {GEOMETRIC, 300, 1e15, 0, 0, 5e13},
    {POISSON, 300, 0.01, 0, 0, 1},
    {POISSON, 300, 9.99, 0, 0, 1},
    {POISSON, 1000, 10, 0, 0, 1},
    {POISSON, 1000, 77.7, 0, 0, 1},
    {POISSON, 300, 1e4, 0, 9600, 4},
    {POISSON, 300, 0x1p53, 0, 0x1p53 - 4e8, 4e6},
    {BINOMIAL, 300, 1, 0.3, 0, 1},
    {BINOMIAL, 300, 19, 0.5, 0, 1},
    {BINOMIAL, 1000, 20, 0.5, 0, 1},
    {BINOMIAL, 300, 50, 0.97, 0, 1},
    {BINOMIAL, 1000, 150, 0.813, 0, 1},
    {BINOMIAL, 300, 1e6, 1.25e-5, 0, 1},
    {BINOMIAL, 300, 1e18, 3e-18, 0, 1},
    {BINOMIAL, 300, 9e18, 0.25, 2.25e18 - 5e9, 5e7},
};

static double draw(const Case *test, Stream *stream)
{
    double a = test->a, b = test->b;
    switch (test->law) {
    case EXPONENTIAL: return draw_exponential(stream);
    case NORMAL: return draw_normal(stream);
    case GAMMA: return draw_gamma(stream, a, b);
    case WEIBULL: return draw_weibull(stream, a, b);
    case TRIANGULAR: return draw_triangular(stream, -2, a, 8);
    case UNIFORM_INT: return (double)draw_uniform_int(stream, (int64_t)a, (int64_t)b);
    case GEOMETRIC: return (double)draw_geometric(stream, geometric_scale(a));
    case POISSON: return (double)draw_poisson(stream, a);
    default: return (double)draw_binomial(stream, (int64_t)a, b);
    }
}

static double normal_below(double z)
{
    return erfc(-z / sqrt(2)) / 2;
}

static double gamma_below(double shape, double x)
{
    double sum = 0;
    for (int k = 0; k < 200; k++)
        sum += exp((shape + k) * log(x) - x - lgamma(shape + k + 1));
    return sum;
}

static double poisson_below(double mean, double x)
{
    if (mean > 1e9)
        return normal_below((x - mean) / sqrt(mean));
    double sum = 0;
    for (int k = 0; k < x; k++)
        sum += exp(k * log(mean) - mean - lgamma(k + 1));
    return sum;
}

static double binomial_below(double n, double p, double x)
{
    if (n * p > 1e9)
        return normal_below((x - n * p) / sqrt(n * p * (1 - p)));
    double sum = 0, term = exp(n * log1p(-p));
    for (int k = 0; k < x; k++) {
        sum += term;
        term *= (n - k) / (k + 1) * p / (1 - p);
    }
    return sum;
}

/* The probability of a draw strictly below x. */
static double below(const Case *test, double x)
{
    double a = test->a, b = test->b;
    switch (test->law) {
    case EXPONENTIAL: return -expm1(-x);
    case NORMAL: return normal_below(x);
    case GAMMA: return gamma_below(a, x / b);
    case WEIBULL: return -expm1(-pow(x / b, a));
    case TRIANGULAR: return x < a ? pow(x + 2, 2) / 10 / (a + 2) : 1 - pow(8 - x, 2) / 10 / (8 - a);
    case UNIFORM_INT: return fmin(fmax(x - a, 0) / (b - a + 1), 1);
    case GEOMETRIC: return -expm1((x - 1) * log1p(-1 / a));
    case POISSON: return poisson_below(a, x);
    default: return binomial_below(a, b, x);
    }
}

/* In standard deviations, by Wilson and Hilferty. Thin bins are pooled. */
static double misfit(const Case *test, const int counts[BINS], double draws)
{
    double chi_squared = 0, freedom = -1, seen = 0, start = 0;
    for (int bin = 0; bin < BINS; bin++) {
        double end = bin == BINS - 1 ? 1 : below(test, test->from + (bin + 1) * test->width);
        double expected = (end - start) * draws;
        seen += counts[bin];
        if (bin < BINS - 1 && (expected < 10 || (1 - end) * draws < 10))
            continue;
        chi_squared += (seen - expected) * (seen - expected) / expected;
        freedom++;
        seen = 0;
        start = end;
    }
    double variance = 2 / (9 * freedom);
    return (cbrt(chi_squared / freedom) - 1 + variance) / sqrt(variance);
}

START_TEST(follows_its_law)
{
    const Case *test = &CASES[_i];
    Stream stream = stream_for(7, (uint64_t)_i);
    int counts[BINS] = {0}, draws = test->thousands * 1000;
    for (int i = 0; i < draws; i++) {
        double bin = (draw(test, &stream) - test->from) / test->width;
        counts[bin < 0 ? 0 : bin < BINS ? (int)bin : BINS - 1]++;
    }
    ck_assert_double_lt(misfit(test, counts, draws), 3.7);
}

START_TEST(degenerate_laws_give_their_one_value)
{
    Stream stream = stream_for(1, 0);
    for (int i = 0; i < 200; i++) {
        ck_assert_int_eq(draw_geometric(&stream, geometric_scale(1)), 1);
        ck_assert_int_eq(draw_geometric(&stream, geometric_scale(1e308)), DRAW_GEOMETRIC_MAX);
        ck_assert_int_eq(draw_uniform_int(&stream, INT64_MIN, INT64_MIN), INT64_MIN);
        ck_assert_int_eq(draw_poisson(&stream, 0), 0);
        ck_assert_int_eq(draw_binomial(&stream, 0, 0.5), 0);
        ck_assert_int_eq(draw_binomial(&stream, INT64_MAX, 0), 0);
        ck_assert_int_eq(draw_binomial(&stream, INT64_MAX, 1), INT64_MAX);
        ck_assert_double_eq(draw_triangular(&stream, 3, 3, 3), 3);
        ck_assert_double_eq_tol(draw_gamma(&stream, 1e300, 1e-300), 1, 1e-12);
        ck_assert_double_eq(draw_gamma(&stream, 1e-300, 1), 0);
    }
}

START_TEST(the_widest_ranges_lose_neither_sign_nor_low_bits)
{
    Stream stream = stream_for(2, 0);
    int heads[4] = {0};
    for (int i = 0; i < 4000; i++) {
        heads[0] += draw_uniform_int(&stream, INT64_MIN, INT64_MAX) < 0;
        heads[1] += draw_triangular(&stream, -1e308, 0, 1e308) < 0;
        heads[2] += draw_binomial(&stream, INT64_MAX, 0.5) % 2 == 0;
        heads[3] += draw_poisson(&stream, DRAW_POISSON_MAX_MEAN) % 2 == 0;
    }
    for (size_t i = 0; i < LENGTH_OF(heads); i++)
        ck_assert_double_eq_tol(heads[i], 2000, 130);
}

START_TEST(an_impossible_geometric_mean_has_no_scale)
{
    const double means[] = {0.999, 0, -3, INFINITY, NAN};
    ck_assert_double_nan(geometric_scale(means[_i]));
}

void add_tests(TCase *tests)
{
    add_sampled_loop_test(tests, follows_its_law, LENGTH_OF(CASES));
    tcase_add_test(tests, degenerate_laws_give_their_one_value);
    tcase_add_test(tests, the_widest_ranges_lose_neither_sign_nor_low_bits);
    tcase_add_loop_test(tests, an_impossible_geometric_mean_has_no_scale, 0, 5);
}
