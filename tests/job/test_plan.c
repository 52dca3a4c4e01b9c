#include <math.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "job/stopping.h"
#include "support/job.h"
#include "support/suite.h"

static Experiment *load(const char *body)
{
    Buffer text = {0};
    buffer_format(&text, "scenario: s.yaml\n%s", body);
    Experiment *experiment;
    Error error;
    assert_ok(job_load(text.bytes, text.size, &experiment, &error), &error);
    buffer_free(&text);
    return experiment;
}

/* Filtered axes lie before, between and after free ones, and cross several words of the bitmap. */
START_TEST(filtered_points_come_in_the_order_of_nested_loops)
{
    Experiment *experiment =
        load("sweep:\n"
             "  grid: {b: [1, 2], n: {from: 1, to: 20, step: 1}, a: [3, 4, 5],\n"
             "         k: {from: 0, to: 10, step: 1}, flag: [false, true]}\n"
             "  where: (n * 7 + k) % 3 == 0 and n != 2");
    uint64_t point = 0;
    for (int64_t i = 0; i < INT64_C(2) * 20 * 3 * 11 * 2; i++) {
        int64_t flag = i % 2, k = i / 2 % 11, a = i / 22 % 3 + 3, n = i / 66 % 20 + 1;
        int64_t b = i / 1320 + 1;
        if ((n * 7 + k) % 3 != 0 || n == 2)
            continue;
        Value params[PARAM_COUNT];
        experiment_point(experiment, point++, params);
        ck_assert(params[PARAM_N].i == n && params[PARAM_K].i == k && params[PARAM_FLAG].i == flag);
        ck_assert(params[PARAM_A].f == (double)a && params[PARAM_B].f == (double)b);
    }
    ck_assert_uint_eq(experiment->point_count, point);
    experiment_free(experiment);
}

START_TEST(a_huge_plan_is_checked_along_the_axes_that_matter)
{
    const char text[] = "scenario: s.yaml\n"
                        "sweep: {grid: {k: {from: 1, to: 1e9, step: 1}, n: [1, -2, 3]}}";
    Experiment *experiment;
    Error error;
    ck_assert_int_eq(job_load(text, sizeof text - 1, &experiment, &error), ORR_BAD_INPUT);
    assert_contains(error.text, "`count` is -2");
}

START_TEST(a_huge_plan_is_never_listed)
{
    Experiment *experiment = load("replicates: 1000\n"
                                  "sweep:\n"
                                  "  grid: {a: {from: 0, to: 0.999999, step: 1e-6}, n: [1, 2, 3],\n"
                                  "         k: {from: 1, to: 1e6, step: 1}}\n"
                                  "  where: n > 1");
    ck_assert_uint_eq(experiment->run_count, UINT64_C(2000000000000000));
    ck_assert(!experiment->spot_checked);
    Value params[PARAM_COUNT];
    Run last = experiment_run(experiment, experiment->run_count - 1, params);
    ck_assert_uint_eq(last.replicate, 999);
    ck_assert(params[PARAM_A].f == 0.999999 && params[PARAM_N].i == 3);
    ck_assert_int_eq(params[PARAM_K].i, 1000000);
    experiment_free(experiment);
}

START_TEST(a_latin_hypercube_fills_each_stratum_once)
{
    enum { MOST = 1000 };
    const int samples = (const int[]){1, 2, 3, 16, 17, 255, MOST}[_i];
    Buffer text = {0};
    buffer_format(&text,
                  "sweep: {latin_hypercube: {samples: %d, ranges: {a: [0, %d], k: [1, %d]}}}",
                  samples, samples, samples);
    Experiment *experiment = load(text.bytes);
    bool floats[MOST] = {0}, ints[MOST] = {0};
    int on_diagonal = 0;
    for (int point = 0; point < samples; point++) {
        Value params[PARAM_COUNT];
        experiment_point(experiment, (uint64_t)point, params);
        int64_t a = (int64_t)params[PARAM_A].f, k = params[PARAM_K].i - 1;
        ck_assert(a >= 0 && a < samples && k >= 0 && k < samples && !floats[a] && !ints[k]);
        floats[a] = ints[k] = true;
        on_diagonal += a == k || a == point;
    }
    ck_assert_int_lt(on_diagonal, 12); /* Poisson, with a mean of 2 */
    experiment_free(experiment);
    buffer_free(&text);
}

/* Stored results depend on this rule, so it is spelt out a second time here. */
START_TEST(the_seed_is_the_documented_hash)
{
    Experiment *experiment = load("replicates: 3\nsweep: {grid: {k: [4, 5], a: [0.25]}}");
    Value params[PARAM_COUNT];
    uint64_t hash = hash_bytes(0, (const uint64_t[]){1, 2}, 16);
    hash = hash_u64(hash_u64(hash_text(hash, "a"), 1), 0x3FD0000000000000);
    hash = hash_u64(hash_u64(hash_text(hash, "k"), 0), 5);
    hash = hash_bytes(hash, (const uint64_t[]){0, 0, 0}, 24);
    ck_assert_uint_eq(experiment_run(experiment, 5, params).seed, hash & SEED_MAX);
    experiment_free(experiment);
}

START_TEST(shards_tile_the_runs_and_keep_adaptive_points_whole)
{
    const char *replicates = _i ? "{min: 2, max: 5, until: {result: y, half_width: 1}}" : "5";
    Buffer text = {0};
    buffer_format(&text, "replicates: %s\nsweep: {grid: {k: [1, 2, 3, 4, 5, 6, 7]}}", replicates);
    Experiment *experiment = load(text.bytes);
    uint64_t unit = _i ? 5 : 1;
    for (uint64_t count = 1; count < 40; count++) {
        uint64_t next = 0;
        for (uint64_t index = 0; index < count; index++) {
            RunRange shard = experiment_shard(experiment, index, count);
            ck_assert(shard.first == next && shard.end % unit == 0);
            ck_assert_uint_le((shard.end - shard.first) / unit - 35 / unit / count, 1);
            next = shard.end;
        }
        ck_assert_uint_eq(next, 35);
    }
    experiment_free(experiment);
    buffer_free(&text);
}

/* Of 0, 1, 0, 1, ... the 95% half widths are 0.5748 at n = 6, 0.4944 at 7 and 0.4469 at 8. */
START_TEST(failed_runs_count_towards_max_but_not_the_interval)
{
    const struct {
        int failures;
        uint64_t expected;
    } CASES[] = {{0, 7}, {2, 9}, {8, 12}};
    Experiment *experiment =
        load("replicates: {min: 3, max: 12, until: {result: y, half_width: 0.5}}");
    StoppingState stopping = {0};
    for (int i = -CASES[_i].failures; !stopping.done; i++) {
        ck_assert_uint_gt(stopping_forecast(&stopping, experiment), stopping.seen);
        ck_assert_uint_le(stopping_forecast(&stopping, experiment), 12);
        stopping_add(&stopping, experiment, i < 0 ? NULL : &(Value){.f = i % 2});
    }
    ck_assert_uint_eq(stopping.seen, CASES[_i].expected);
    experiment_free(experiment);
}

static Experiment *store_and_restore(const Experiment *experiment)
{
    Inputs inputs = {0};
    Error error;
    for (size_t i = 0; i < experiment->inputs.files.count; i++) {
        const Input *file = experiment->inputs.files.items[i];
        assert_ok(inputs_restore(&inputs, file->name, file->source.text, file->source.size,
                                 file->hash, &error),
                  &error);
    }
    Experiment *restored;
    assert_ok(
        experiment_restore(&inputs, experiment->recipe, REVISION_LATEST, NULL, &restored, &error),
        &error);
    ck_assert_uint_eq(restored->identity, experiment->identity);
    return restored;
}

START_TEST(a_narrowed_experiment_is_stored_as_that_run)
{
    Experiment *whole = load("replicates: 2\nset: {b: .inf}\nsweep: {table: t.csv}");
    Experiment *narrowed = store_and_restore(whole);
    Error error;
    ck_assert_int_eq(experiment_narrow(narrowed, 4, &error), ORR_BAD_INPUT);
    assert_ok(experiment_narrow(narrowed, 3, &error), &error);
    ck_assert_uint_ne(narrowed->identity, whole->identity);
    Experiment *restored = store_and_restore(narrowed);
    Value expected[PARAM_COUNT], found[PARAM_COUNT];
    ck_assert_uint_eq(restored->run_count, 1);
    ck_assert_uint_eq(experiment_run(restored, 0, found).seed,
                      experiment_run(whole, 3, expected).seed);
    ck_assert_mem_eq(found, expected, sizeof found);
    ck_assert(isinf(found[PARAM_B].f));
    experiment_free(restored);
    experiment_free(narrowed);
    experiment_free(whole);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, filtered_points_come_in_the_order_of_nested_loops);
    tcase_add_test(tests, a_huge_plan_is_checked_along_the_axes_that_matter);
    tcase_add_test(tests, a_huge_plan_is_never_listed);
    tcase_add_loop_test(tests, a_latin_hypercube_fills_each_stratum_once, 0, 7);
    tcase_add_test(tests, the_seed_is_the_documented_hash);
    tcase_add_loop_test(tests, shards_tile_the_runs_and_keep_adaptive_points_whole, 0, 2);
    tcase_add_loop_test(tests, failed_runs_count_towards_max_but_not_the_interval, 0, 3);
    tcase_add_test(tests, a_narrowed_experiment_is_stored_as_that_run);
}
