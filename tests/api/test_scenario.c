/* YAML scenarios through the API: params, advancing, reading, and stepping one entity. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"
#include "support/sim.h"
#include "support/suite.h"

static orr_sim *start(const orr_scenario *scenario)
{
    orr_sim *sim;
    orr_error error;
    assert_ok(orr_scenario_start(scenario, NULL, &sim, &error), &error);
    return sim;
}

/* Two partitions. */
static const char GROWTH[] = "params: {n: 2, rate: 0.5, on: false, doom: -1}\n"
                             "turns: 10\n"
                             "machines:\n"
                             "  Plant:\n"
                             "    count: n\n"
                             "    fields: {height: 0.0, lit: on}\n"
                             "    references: {mate: Plant}\n"
                             "    lists: {seeds: int}\n"
                             "    events:\n"
                             "      - actions:\n"
                             "          - height += rate\n"
                             "          - {if: id == 1 and turn == 5, then: [drop]}\n"
                             "  Clock:\n"
                             "    fields: {ticks: 0}\n"
                             "    events:\n"
                             "      - actions: [ticks += 1 // (0 if turn == doom else 1)]\n"
                             "observe:\n"
                             "  results: {ticks: sum(c.ticks for c in Clock)}\n";

START_TEST(params_are_set_and_fields_are_read)
{
    orr_scenario *scenario = sim_scenario_of(GROWTH);
    orr_sim *plain = start(scenario);
    orr_error error;
    assert_ok(orr_scenario_set_double(scenario, "n", 3.0, &error), &error);
    assert_ok(orr_scenario_set_int(scenario, "rate", 2, &error), &error);
    assert_ok(orr_scenario_set_bool(scenario, "on", true, &error), &error);
    orr_sim *sim = start(scenario);
    assert_ok(orr_sim_advance(sim, 6, &error), &error);
    assert_ok(orr_sim_advance(plain, 1, &error), &error);
    ck_assert_double_eq(sim_field(plain, "Plant", 1, "height").real, 0.5);
    ck_assert_double_eq(sim_field(sim, "Plant", 2, "height").real, 12);
    ck_assert_int_eq(sim_field(sim, "Plant", 2, "lit").integer, 1);
    ck_assert_int_eq(sim_field(sim, "Plant", 2, "mate").integer, -1);
    ck_assert_int_eq(sim_field(sim, "Clock", 0, "ticks").integer, 6);
    ck_assert_ptr_null(sim_entity(sim, "Clock", 0).agent);
    int64_t id;
    assert_ok(orr_sim_next_id(sim, "Plant", 1, &id, &error), &error);
    ck_assert_int_eq(id, 2);
    orr_value result;
    ck_assert_int_eq(orr_sim_result(sim, "ticks", &result, &error), ORR_BAD_INPUT);
    assert_ok(orr_sim_advance(sim, 99, &error), &error);
    assert_ok(orr_sim_result(sim, "ticks", &result, &error), &error);
    ck_assert(result.integer == 10 && orr_sim_time(sim) == 10 && orr_sim_ended(sim));
    ck_assert_int_eq(orr_sim_counters(sim).steps, 10 + 5 + 10 + 10);
    orr_sim_free(sim);
    orr_sim_free(plain);
    orr_scenario_free(scenario);
}
END_TEST

#define ASSERT_BAD(call, reason)                                                                   \
    do {                                                                                           \
        ck_assert_int_eq(call, ORR_BAD_INPUT);                                                     \
        assert_contains(error.text, reason);                                                       \
    } while (0)

START_TEST(mistakes_are_named)
{
    orr_scenario *scenario = sim_scenario_of(GROWTH), *missing;
    orr_sim *sim = start(scenario), *impossible;
    orr_error error;
    orr_value value;
    ASSERT_BAD(orr_scenario_load("no such.yaml", &missing, &error), "cannot read 'no such.yaml'");
    ASSERT_BAD(orr_scenario_set_int(scenario, "rats", 1, &error), "did you mean 'rate'?");
    ASSERT_BAD(orr_scenario_set_double(scenario, "n", 2.5, &error), "the param 'n'");
    ASSERT_BAD(orr_scenario_set_seed(scenario, UINT64_MAX, &error), "2^53");
    ASSERT_BAD(orr_sim_field(sim, "Plnt", 0, "height", &value, &error), "did you mean 'Plant'?");
    ASSERT_BAD(orr_sim_field(sim, "Plant", 0, "ticks", &value, &error), "unknown field 'ticks'");
    ASSERT_BAD(orr_sim_field(sim, "Plant", 2, "height", &value, &error), "no live entity 2");
    ASSERT_BAD(orr_sim_field(sim, "Plant", -1, "height", &value, &error), "no live entity -1");
    ASSERT_BAD(orr_sim_field(sim, "Plant", 0, "seeds", &value, &error), "is a list");
    assert_ok(orr_scenario_set_int(scenario, "n", -1, &error), &error);
    ASSERT_BAD(orr_scenario_start(scenario, NULL, &impossible, &error), "`count` is -1");
    ck_assert(!missing && !impossible);
    orr_sim_free(sim);
    orr_scenario_free(scenario);
}
END_TEST

START_TEST(one_partitions_failure_ends_the_sim)
{
    orr_scenario *scenario = sim_scenario_of(GROWTH);
    orr_error error;
    assert_ok(orr_scenario_set_int(scenario, "doom", 3, &error), &error);
    orr_sim *sim = start(scenario);
    ck_assert_int_eq(orr_sim_advance(sim, 4, &error), ORR_RUN_FAILED);
    assert_contains(error.text, "turn 3, Clock 0");
    ck_assert(orr_sim_ended(sim) && orr_sim_time(sim) == 3);
    ASSERT_BAD(orr_sim_step_entity(sim, "Plant", 0, &(int64_t){0}, &error), "has ended");
    orr_sim_free(sim);
    orr_scenario_free(scenario);
}
END_TEST

START_TEST(where_all_step_every_turn_any_may_step_now)
{
    orr_scenario *scenario = sim_scenario_of(GROWTH);
    orr_sim *sim = start(scenario);
    orr_error error;
    int64_t wake;
    assert_ok(orr_sim_step_entity(sim, "Plant", 1, &wake, &error), &error);
    ck_assert(wake == 1 && orr_sim_time(sim) == 0);
    ck_assert_double_eq(sim_field(sim, "Plant", 0, "height").real, 0);
    ck_assert_double_eq(sim_field(sim, "Plant", 1, "height").real, 0.5);
    orr_sim_free(sim);
    orr_scenario_free(scenario);
}
END_TEST

START_TEST(a_sleeper_defers_its_wake)
{
    char text[512];
    (void)snprintf(text, sizeof text,
                   "turns: 20\n"
                   "scheduling: {clock: event, work: event, update: %s}\n"
                   "machines:\n"
                   "  Bell:\n"
                   "    dwell: 7\n"
                   "    events:\n"
                   "      - actions:\n"
                   "          - update_reference: {target: Ear, field: heard, add: 1}\n"
                   "  Ear: {fields: {heard: 0}, passive_on_entry: true}\n"
                   "observe:\n"
                   "  time_averages: {mean_heard: sum(e.heard for e in Ear)}\n",
                   _i ? "sync" : "async");
    orr_scenario *scenario = sim_scenario_of(text);
    orr_sim *sim = start(scenario);
    orr_error error;
    int64_t wake;
    ck_assert_int_eq(orr_sim_step_entity(sim, "Bell", 0, &wake, &error), ORR_WAKE_DEFERRED);
    ck_assert_int_eq(wake, 7);
    ck_assert_str_eq(error.text, "Bell 0 sleeps until turn 7");
    ck_assert_int_eq(orr_sim_step_entity(sim, "Ear", 0, &wake, &error), ORR_WAKE_DEFERRED);
    ck_assert_int_eq(wake, ORR_NEVER);
    assert_ok(orr_sim_advance(sim, 6, &error), &error);
    ck_assert_int_eq(sim_field(sim, "Ear", 0, "heard").integer, 0);
    assert_ok(orr_sim_step_entity(sim, "Bell", 0, &wake, &error), &error);
    ck_assert_int_eq(wake, 13);
    ck_assert_int_eq(sim_field(sim, "Ear", 0, "heard").integer, 1);
    assert_ok(orr_sim_run(sim, &error), &error);
    orr_value mean;
    assert_ok(orr_sim_result(sim, "mean_heard", &mean, &error), &error);
    ck_assert_double_eq(mean.real, (7 * 1 + 7 * 2 + 1 * 3) / 20.0); /* rung at 6, 13 and 20 */
    orr_sim_free(sim);
    orr_scenario_free(scenario);
}
END_TEST

static orr_next draw_all(orr_context *context, void *state, int64_t id)
{
    (void)id;
    double *sum = state;
    *sum += orr_random(context);
    *sum += orr_chance(context, 0.5);
    *sum += orr_uniform(context, 1, 3);
    *sum += (double)orr_uniform_int(context, 1, 6);
    *sum += orr_normal(context, 1, 2);
    *sum += orr_lognormal(context, 1, 2);
    *sum += orr_exponential(context, 2);
    *sum += orr_gamma(context, 2, 3);
    *sum += orr_weibull(context, 2, 3);
    *sum += orr_triangular(context, 1, 2, 4);
    *sum += (double)orr_poisson(context, 4);
    *sum += (double)orr_binomial(context, 9, 0.3);
    *sum += (double)orr_geometric(context, 5);
    *sum += orr_exp(0.3) + orr_log(*sum) + orr_pow(2, 0.3) + orr_sin(1) + 2 * orr_cos(1) +
            orr_atan2(1, 2);
    return orr_sleep(1);
}

START_TEST(an_agent_draws_what_its_twin_in_yaml_does)
{
    const orr_agent_type type = {.version = ORR_AGENT_VERSION,
                                 .name = "Twin",
                                 .state_size = sizeof(double),
                                 .fields = &(orr_field){"s", ORR_DOUBLE, 0},
                                 .field_count = 1,
                                 .mailbox_capacity = 1,
                                 .step = draw_all};
    orr_scenario *scenario = sim_scenario_of(
        "turns: 9\nmachines:\n Twin:\n  count: 3\n  fields: {s: 0.0}\n  events:\n  - actions:\n"
        "    - s = s + random() + chance(0.5) + uniform(1, 3) + uniform_int(1, 6) + normal(1, 2)\n"
        "    - s = s + lognormal(1, 2) + exponential(2) + gamma_dist(2, 3) + weibull(2, 3)\n"
        "    - s = s + triangular(1, 2, 4) + poisson(4) + binomial(9, 0.3) + geometric(5)\n"
        "    - s += exp(0.3) + log(s) + 2 ** 0.3 + sin(1) + 2 * cos(1) + atan2(1, 2)\n");
    orr_sim *yaml = start(scenario), *native = sim_of_type(&type, 3, 9, NULL);
    orr_error error;
    assert_ok(orr_sim_run(yaml, &error), &error);
    assert_ok(orr_sim_run(native, &error), &error);
    for (int64_t id = 0; id < 3; id++)
        ck_assert_double_eq(sim_field(native, "Twin", id, "s").real,
                            sim_field(yaml, "Twin", id, "s").real);
    orr_sim_free(native);
    orr_sim_free(yaml);
    orr_scenario_free(scenario);
}
END_TEST

/* The file lasts as long as the test's process. */
static void make_file(const char *text, char path[static 32])
{
    int file = memfd_create("table", 0);
    ck_assert_int_eq(write(file, text, strlen(text)), (ssize_t)strlen(text));
    (void)snprintf(path, 32, "/proc/self/fd/%d", file);
}

START_TEST(labels_and_files_are_set_as_text_and_derived_params_follow)
{
    char first[32], second[32], text[400];
    make_file("size\n3\n", first);
    make_file("size\n50\n", second);
    (void)snprintf(text, sizeof text,
                   "enums: {Scale: [small, large]}\n"
                   "params: {scale: Scale.small, factor: 10 if scale == large else 1, "
                   "sizes: {file: %s}}\n"
                   "turns: 0\n"
                   "machines: {Box: {from: sizes, fields: {size: 0, scaled: size * factor}}}\n",
                   first);
    orr_scenario *scenario = sim_scenario_of(text);
    orr_error error;
    orr_sim *plain = start(scenario);
    assert_ok(orr_scenario_set_text(scenario, "scale", "large", &error), &error);
    assert_ok(orr_scenario_set_text(scenario, "sizes", second, &error), &error);
    ASSERT_BAD(orr_scenario_set_text(scenario, "sizes", "absent.csv", &error), "cannot read");
    ASSERT_BAD(orr_scenario_set_int(scenario, "scale", 1, &error), "choose from small, large");
    orr_sim *changed = start(scenario);
    assert_ok(orr_scenario_set_int(scenario, "factor", 2, &error), &error);
    orr_sim *overridden = start(scenario);
    ck_assert_int_eq(sim_field(plain, "Box", 0, "scaled").integer, 3);
    ck_assert_int_eq(sim_field(changed, "Box", 0, "scaled").integer, 500);
    ck_assert_int_eq(sim_field(overridden, "Box", 0, "scaled").integer, 100);
    orr_sim_free(plain);
    orr_sim_free(changed);
    orr_sim_free(overridden);
    orr_scenario_free(scenario);
}
END_TEST

START_TEST(settings_hold_for_one_sim_and_values_come_all_at_once)
{
    orr_scenario *scenario = sim_scenario_of(GROWTH);
    orr_sim *sim;
    orr_error error;
    orr_value params[4], result;
    const orr_setting settings[] = {{"rate", "0.25"}, {"on", "yes"}, {"n", NULL}};
    ck_assert_int_eq(orr_scenario_start_with(scenario, 1, settings, 3, NULL, &sim, &error),
                     ORR_BAD_INPUT);
    ck_assert_ptr_null(sim);
    assert_ok(orr_scenario_start_with(scenario, 1, settings, 2, NULL, &sim, &error), &error);
    assert_ok(orr_sim_params(sim, params, 4, &error), &error);
    ck_assert(params[0].integer == 2 && params[1].real == 0.25 && params[2].integer == 1);
    ck_assert_int_eq(orr_sim_params(sim, params, 3, &error), ORR_BAD_INPUT);
    ck_assert_int_eq(orr_sim_results(sim, &result, 1, &error), ORR_BAD_INPUT);
    assert_ok(orr_sim_run(sim, &error), &error);
    assert_ok(orr_sim_results(sim, &result, 1, &error), &error);
    ck_assert_int_eq(result.integer, 10);
    orr_sim_free(sim);

    sim = start(scenario);
    assert_ok(orr_sim_params(sim, params, 4, &error), &error);
    ck_assert(params[1].real == 0.5);
    const char *json;
    assert_ok(orr_scenario_describe(scenario, &json, &error), &error);
    ck_assert_ptr_nonnull(strstr(json, "{\"name\": \"ticks\", \"type\": \"int\"}"));
    orr_sim_free(sim);
    orr_scenario_free(scenario);
}
END_TEST

/* With `doom` 1 the step of Plot 30 fails in turn 2. With 2, the commit of its write does. */
static const char *const HARVESTS[] = {"params: {doom: 1}\n",
                                       "params: {doom: 1}\nscheduling: {work: event}\n",
                                       "params: {doom: 2}\nscheduling: {update: sync}\n"};
static const char PLOTS[] = "turns: 3\n"
                            "machines:\n"
                            "  Plot:\n"
                            "    count: 40\n"
                            "    fields: {crop: 0, age: 0}\n"
                            "    initial_state: Sown\n"
                            "    states:\n"
                            "      Sown: {events: [{actions: [age += 1], to: Ripe}]}\n"
                            "      Ripe:\n"
                            "        events:\n"
                            "          - actions:\n"
                            "              - crop = 1 // (0 if id == 30 and doom == 1 else 1)\n"
                            "              - age += 9223372036854775807 if id == 30 else 1\n"
                            "            to: Sown\n";

START_TEST(a_failure_leaves_the_same_world_with_a_log_and_without)
{
    char text[1024];
    (void)snprintf(text, sizeof text, "%s%s", HARVESTS[_i], PLOTS);
    orr_scenario *scenario = sim_scenario_of(text);
    orr_sim *plain = start(scenario), *logged;
    Buffer log = {0};
    orr_options options = {.log = sim_log_to_buffer, .log_context = &log};
    orr_error error;
    assert_ok(orr_scenario_start(scenario, &options, &logged, &error), &error);
    ck_assert_int_eq(orr_sim_run(plain, &error), ORR_RUN_FAILED);
    ck_assert_int_eq(orr_sim_run(logged, &error), ORR_RUN_FAILED);
    int64_t not_harvested = 0;
    for (int64_t id = 0; id < 40; id++) {
        int64_t crop = sim_field(logged, "Plot", id, "crop").integer;
        ck_assert_int_eq(sim_field(plain, "Plot", id, "crop").integer, crop);
        ck_assert_str_eq(sim_entity(plain, "Plot", id).state, sim_entity(logged, "Plot", id).state);
        not_harvested += id < 30 && crop == 0;
    }
    ck_assert_int_gt(not_harvested, 0); /* In the order of ids, all of those would have been. */
    orr_sim_free(plain);
    orr_sim_free(logged);
    buffer_free(&log);
    orr_scenario_free(scenario);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, params_are_set_and_fields_are_read);
    tcase_add_test(tests, labels_and_files_are_set_as_text_and_derived_params_follow);
    tcase_add_test(tests, settings_hold_for_one_sim_and_values_come_all_at_once);
    tcase_add_test(tests, mistakes_are_named);
    tcase_add_test(tests, one_partitions_failure_ends_the_sim);
    tcase_add_loop_test(tests, a_failure_leaves_the_same_world_with_a_log_and_without, 0,
                        LENGTH_OF(HARVESTS));
    tcase_add_test(tests, where_all_step_every_turn_any_may_step_now);
    tcase_add_loop_test(tests, a_sleeper_defers_its_wake, 0, 2);
    tcase_add_test(tests, an_agent_draws_what_its_twin_in_yaml_does);
}
