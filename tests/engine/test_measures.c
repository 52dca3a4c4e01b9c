/* Measures across a checkpoint, and under the first revision of the rules. */
#include <string.h>

#include "engine/engine.h"
#include "support/scenario.h"
#include "support/suite.h"

enum { TURNS = 30 };

static const char TOWN[] =
    "enums: {Sex: [F, M]}\n"
    "turns: 30\n"
    "scheduling: {clock: event, work: event}\n"
    "messages: {wave: {}}\n"
    "machines:\n"
    "  Town:\n"
    "    dwell: 4\n"
    "    events: [{actions: [{spawn: {machine: Person, activation: instant}}]}]\n"
    "  Person:\n"
    "    count: 8\n"
    "    fields: {sex: Sex.F, age: 0}\n"
    "    on_create: [sex = pick(Sex)]\n"
    "    states:\n"
    "      Well:\n"
    "        dwell: {exponential: 6}\n"
    "        ignores: [wave]\n"
    "        events:\n"
    "          - {when: chance(0.1), actions: [drop]}\n"
    "          - actions: [age += 1, 'record(at, turn, sex)']\n"
    "            to: Ill\n"
    "      Ill:\n"
    "        dwell: 3\n"
    "        events:\n"
    "          - actions: [{emit_message: {message: wave, target: pick(Person)}}]\n"
    "            to: Well\n"
    "observe:\n"
    "  every: 2\n"
    "  warmup: 3\n"
    "  batches: 5\n"
    "  series:\n"
    "    back: {increase: entered(Person.Well), by: [Person.sex, {Person.age: [1, 2]}]}\n"
    "    ages: {value: sum(p.age for p in Person.Ill), by: Person.sex}\n"
    "  time_averages: {ill: {value: count(Person.Ill), by: Person.sex}}\n"
    "  results: {all: {value: entered(Person.Well), by: Person.sex}}\n";

static Scenario scenario;
static Error error;

static void clean_up(void)
{
    scenario_free(&scenario);
}

static Partition *run_until(const Model *model, int64_t turn)
{
    Partition *part;
    assert_ok(partition_new(model, 0, &(RunOptions){.seed = 1}, &part, &error), &error);
    assert_ok(partition_advance(part, turn, INT64_MAX, &error), &error);
    return part;
}

static void assert_same_measures(const Observers *observers, const Outcome *one,
                                 const Outcome *other)
{
    ck_assert(!one->failed && !other->failed);
    ck_assert_mem_eq(one->results, other->results, observers->result_count * sizeof(Value));
    ck_assert_int_eq(one->messages_ignored, other->messages_ignored);
    for (uint32_t i = 0; i < observers->series_count; i++) {
        ck_assert_uint_eq(one->series[i].count, other->series[i].count);
        ck_assert_mem_eq(one->series[i].items, other->series[i].items,
                         one->series[i].count * sizeof(double));
    }
}

START_TEST(a_resume_from_any_turn_gives_the_same_measures)
{
    const Model *model = scenario_compile(&scenario, TOWN, NULL);
    Partition *whole = run_until(model, TURNS);
    ck_assert_int_gt(partition_outcome(whole)->messages_ignored, 0);
    for (int64_t turn = 0; turn < TURNS; turn++) {
        Partition *stopped = run_until(model, turn), *resumed = run_until(model, -1);
        Buffer saved = {0};
        assert_ok(partition_save(stopped, &saved, &error), &error);
        Reader reader = {.next = saved.bytes, .left = saved.size};
        assert_ok(partition_load(resumed, &reader, &error), &error);
        assert_ok(partition_advance(resumed, TURNS, INT64_MAX, &error), &error);
        assert_same_measures(&model->observers, partition_outcome(whole),
                             partition_outcome(resumed));
        buffer_free(&saved);
        partition_free(stopped);
        partition_free(resumed);
    }
    partition_free(whole);
}
END_TEST

START_TEST(the_last_sample_is_taken_from_the_second_revision_on)
{
    const Model *model = scenario_compile(&scenario,
                                          "turns: 30\n"
                                          "stop_when: turn == 8\n"
                                          "machines: {M: {}}\n"
                                          "observe: {every: 7, series: {now: turn}}\n",
                                          &(CompileOptions){.revision = (Revision)_i});
    Partition *part = run_until(model, TURNS);
    const Outcome *outcome = partition_outcome(part);
    size_t last = outcome->series[0].count - 1;
    int64_t expected = _i == REVISION_1 ? 7 : 8;
    ck_assert_int_eq(outcome_sample_turn(outcome, last), expected);
    ck_assert_double_eq(outcome->series[0].items[last], (double)expected);
    partition_free(part);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, clean_up);
    tcase_add_test(tests, a_resume_from_any_turn_gives_the_same_measures);
    tcase_add_loop_test(tests, the_last_sample_is_taken_from_the_second_revision_on, REVISION_1,
                        REVISION_LATEST + 1);
}
