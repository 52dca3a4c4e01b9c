/* Moments, and Student's quantiles against roots of the incomplete beta function (by mpmath). */
#include <math.h>

#include "numeric/statistics.h"
#include "support/suite.h"

static const struct {
    double confidence;
    uint64_t freedom;
    double quantile;
} QUANTILES[] = {
    {0.95, 1, 12.70620473617},  {0.95, 2, 4.302652729749},      {0.95, 3, 3.182446305284},
    {0.95, 19, 2.093024054408}, {0.5, 4, 0.7406970841127},      {0.001, 7, 0.001298730555074},
    {0.999, 1, 636.6192487687}, {0.999999, 10, 10.51648995688}, {0.99, 500, 2.585697835142},
    {0.99, 501, 2.58567806669}, {0.9999, 501, 3.92214566943},   {0.95, 1000000, 1.959966356814},
};

START_TEST(quantiles_are_right_to_nine_digits)
{
    double quantile = student_quantile(QUANTILES[_i].confidence, QUANTILES[_i].freedom);
    ck_assert_double_eq_tol(quantile / QUANTILES[_i].quantile, 1, 1e-9);
}

START_TEST(a_confidence_next_to_one_gives_a_wide_but_finite_interval)
{
    for (uint64_t freedom = 1; freedom < 600; freedom++) {
        double quantile = student_quantile(1 - 0x1p-53, freedom);
        ck_assert_double_finite(quantile);
        ck_assert_double_gt(quantile, 7);
    }
}

START_TEST(a_large_offset_costs_no_precision)
{
    Moments moments = {0};
    for (int i = 1; i <= 4; i++)
        moments_add(&moments, 1e12 + i);
    ck_assert_double_eq(moments_mean(&moments), 1e12 + 2.5);
    ck_assert_double_eq_tol(moments_sd(&moments), sqrt(5.0 / 3), 1e-12);
}

START_TEST(equal_values_have_that_mean_and_no_spread)
{
    Moments moments = {0};
    for (int i = 0; i < 10; i++)
        moments_add(&moments, 0.1);
    ck_assert_double_eq(moments_mean(&moments), 0.1);
    ck_assert_double_eq(moments_sd(&moments), 0);
}

START_TEST(a_sum_that_overflows_still_has_a_mean)
{
    Moments moments = {0};
    moments_add(&moments, 0x1p1023);
    moments_add(&moments, 0x1.8p1023);
    ck_assert_double_eq(moments_mean(&moments), 0x1.4p1023);
}

START_TEST(an_interval_follows_the_count_past_what_is_remembered)
{
    Student student = {.confidence = 0.9};
    Moments moments = {0};
    ck_assert_double_nan(moments_mean(&moments));
    moments_add(&moments, 1);
    ck_assert_double_nan(moments_sd(&moments));
    ck_assert_double_nan(student_half_width(&student, &moments));
    for (int n = 2; n < 3 * STUDENT_MEMORY; n++) {
        moments_add(&moments, n);
        double expected = student_quantile(0.9, (uint64_t)n - 1) * sqrt((n + 1) / 12.0);
        ck_assert_double_eq_tol(student_half_width(&student, &moments), expected, 1e-9);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, quantiles_are_right_to_nine_digits, 0, LENGTH_OF(QUANTILES));
    tcase_add_test(tests, a_confidence_next_to_one_gives_a_wide_but_finite_interval);
    tcase_add_test(tests, a_large_offset_costs_no_precision);
    tcase_add_test(tests, equal_values_have_that_mean_and_no_spread);
    tcase_add_test(tests, a_sum_that_overflows_still_has_a_mean);
    tcase_add_test(tests, an_interval_follows_the_count_past_what_is_remembered);
}
