/* Tallies against a sorted copy of their values, and their saved form. */
#include <math.h>
#include <stdlib.h>

#include "numeric/draw.h"
#include "numeric/tally.h"
#include "support/suite.h"

enum { COUNT, MEAN, SD, MIN, MAX, P50, P95, P99, RESULTS };

static void add_all(Tally *tally, const double *values, size_t count)
{
    bool added = true;
    for (size_t i = 0; i < count; i++)
        added &= tally_add(tally, values[i]);
    ck_assert(added);
}

static void summarise(const double *values, size_t count, Value results[RESULTS])
{
    Tally tally = {0};
    add_all(&tally, values, count);
    tally_results(&tally, results);
    tally_free(&tally);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double sample(int kind, Stream *stream)
{
    double z = draw_normal(stream);
    const double values[] = {z, fabs(z), -fabs(z), exp(100 * z), fmax(z - 1, 0), 1e9 + z};
    return values[kind];
}

START_TEST(quantiles_are_within_half_a_percent)
{
    enum { N = 10000 };
    static double values[N];
    Stream stream = stream_for(3, (uint64_t)_i);
    for (int i = 0; i < N; i++)
        values[i] = sample(_i, &stream);
    Value results[RESULTS];
    summarise(values, N, results);
    qsort(values, N, sizeof *values, ascending);
    ck_assert_double_eq(results[MIN].f, values[0]);
    ck_assert_double_eq(results[MAX].f, values[N - 1]);
    const double exact[] = {values[4999], values[9499], values[9899]};
    for (int i = 0; i < 3; i++) {
        double quantile = results[P50 + i].f;
        ck_assert_double_le(fabs(quantile - exact[i]), 0.004 * fabs(exact[i]));
        ck_assert(values[0] <= quantile && quantile <= values[N - 1]);
    }
}

START_TEST(small_whole_numbers_are_exact)
{
    double values[200];
    for (int i = 0; i < 200; i++)
        values[i] = 200 - i;
    Value results[RESULTS];
    summarise(values, 200, results);
    ck_assert_int_eq(results[COUNT].i, 200);
    ck_assert_double_eq(results[MEAN].f, 100.5);
    ck_assert_double_eq_tol(results[SD].f, sqrt(200 * 201 / 12.0), 1e-12);
    ck_assert_double_eq(results[P50].f, 100);
    ck_assert_double_eq(results[P95].f, 190);
    ck_assert_double_eq(results[P99].f, 198);
}

START_TEST(nothing_or_a_nan_gives_only_a_count)
{
    const double values[] = {NAN, 1, -NAN, 2};
    Value results[RESULTS];
    summarise(values, (size_t)_i, results);
    ck_assert_int_eq(results[COUNT].i, _i);
    for (int i = MEAN; i < RESULTS; i++)
        ck_assert_int_eq(results[i].i, value_of_float(NAN).i);
}

START_TEST(an_infinity_spares_the_median)
{
    const double values[] = {1, INFINITY, 2, 3, -5};
    Value results[RESULTS];
    summarise(values, LENGTH_OF(values), results);
    ck_assert(results[MEAN].f == INFINITY && results[P99].f == INFINITY);
    ck_assert_double_eq(results[P50].f, 2);
}

static const double MIXED[] = {0, -0.0, 3, 3, -1e-310, 1e300, -INFINITY, INFINITY, 2.5, NAN};

static Buffer saved(const double *values, size_t count)
{
    Tally tally = {0};
    Buffer buffer = {0};
    add_all(&tally, values, count);
    tally_save(&tally, &buffer);
    tally_free(&tally);
    return buffer;
}

START_TEST(a_loaded_tally_goes_on_as_the_first_would)
{
    size_t first = (size_t)_i;
    Buffer half = saved(MIXED, first), whole = saved(MIXED, LENGTH_OF(MIXED)), resumed = {0};
    Reader reader = {.next = half.bytes, .left = half.size};
    Tally tally = {0};
    ck_assert(tally_load(&tally, &reader) && !reader.failed && reader.left == 0);
    add_all(&tally, MIXED + first, LENGTH_OF(MIXED) - first);
    tally_save(&tally, &resumed);
    ck_assert_uint_eq(resumed.size, whole.size);
    ck_assert_mem_eq(resumed.bytes, whole.bytes, whole.size);
    tally_free(&tally);
    buffer_free(&half);
    buffer_free(&whole);
    buffer_free(&resumed);
}

static bool is_refused(const char *bytes, size_t size)
{
    Reader reader = {.next = bytes, .left = size};
    Tally tally = {0};
    ck_assert(tally_load(&tally, &reader));
    tally_free(&tally);
    return reader.failed;
}

START_TEST(cut_or_inconsistent_bytes_are_refused)
{
    Buffer buffer = saved(MIXED, LENGTH_OF(MIXED));
    for (size_t size = 0; size < buffer.size; size++)
        ck_assert(is_refused(buffer.bytes, size));
    for (size_t word = 0; word < buffer.size / 8; word++) {
        bool is_count_or_bin = word < 2 || word >= 7;
        buffer.bytes[8 * word + 3] ^= 1;
        ck_assert(is_refused(buffer.bytes, buffer.size) == is_count_or_bin);
        buffer.bytes[8 * word + 3] ^= 1;
    }
    buffer_free(&buffer);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, quantiles_are_within_half_a_percent, 0, 6);
    tcase_add_test(tests, small_whole_numbers_are_exact);
    tcase_add_loop_test(tests, nothing_or_a_nan_gives_only_a_count, 0, 5);
    tcase_add_test(tests, an_infinity_spares_the_median);
    tcase_add_loop_test(tests, a_loaded_tally_goes_on_as_the_first_would, 0, LENGTH_OF(MIXED));
    tcase_add_test(tests, cut_or_inconsistent_bytes_are_refused);
}
