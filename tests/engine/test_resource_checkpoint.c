/* Checkpoints of queues: a run may stop at any turn, and the bytes are not trusted. */
#include <stdio.h>
#include <string.h>

#include "engine/engine.h"
#include "support/scenario.h"
#include "support/suite.h"

enum { LAST_TURN = 120 };

/* Owners come and go, capacities change, and patients are pre-empted, give up and ask for more. */
static const char HOSPITAL[] =
    "turns: 120\n"
    "scheduling: {clock: event, work: event, update: %s}\n"
    "resources: {scanner: {capacity: 2 + turn %% 3, preempt: true}}\n"
    "machines:\n"
    "  Town:\n"
    "    dwell: 1\n"
    "    events:\n"
    "      - {when: count(Ward) < 2, actions: {spawn: {machine: Ward}}}\n"
    "      - {actions: {spawn: {machine: Patient}}}\n"
    "  Ward:\n"
    "    count: 2\n"
    "    resources: {bed: {capacity: 'uniform_int(1, 4)', preempt: true}}\n"
    "    dwell: 7\n"
    "    events: [{when: chance(0.2) and count(Ward) > 1 and turn %% 2 == id %% 2, actions: "
    "drop}]\n"
    "  Patient:\n"
    "    count: 0\n"
    "    fields: {need: 'uniform_int(0, 2)'}\n"
    "    on_create: {if: chance(0.2), then: {set_next_wake: {after: 3}}}\n"
    "    states:\n"
    "      Admitted:\n"
    "        hold:\n"
    "          - {resource: pick(Ward).bed, priority: need, patience: 9, else: Gone}\n"
    "          - {resource: scanner, priority: need, patience: 5, else: Gone}\n"
    "        on_hold: record(delay, waited)\n"
    "        dwell: geometric(3)\n"
    "        events: [{to: Scanned}]\n"
    "      Scanned:\n"
    "        hold: {resource: scanner, amount: 2, priority: 1, patience: 4, else: Gone}\n"
    "        dwell: geometric(2)\n"
    "        events: [{actions: drop}]\n"
    "      Gone: {dwell: 1, events: [{actions: drop}]}\n";

static Scenario scenario;
static const Model *model;
static Error error;

static void compile(const char *update)
{
    static char text[sizeof HOSPITAL + 8];
    ck_assert_int_gt(snprintf(text, sizeof text, HOSPITAL, update), 0);
    model = scenario_compile(&scenario, text, NULL);
}

static Partition *start(void)
{
    Partition *part;
    assert_ok(partition_new(model, 0, &(RunOptions){.seed = 1}, &part, &error), &error);
    return part;
}

static Buffer save_at(int64_t turn)
{
    Buffer saved = {0};
    Partition *part = start();
    assert_ok(partition_advance(part, turn, INT64_MAX, &error), &error);
    assert_ok(partition_save(part, &saved, &error), &error);
    partition_free(part);
    return saved;
}

/* The fingerprint of a run from `saved`, or from the start if that is NULL. 0 if it is refused or
 * fails. */
static uint64_t finish(const Buffer *saved)
{
    Partition *part = start();
    Value results[64];
    RunTotals totals = {.results = results};
    ck_assert_uint_le(model->observers.result_count, LENGTH_OF(results));
    orr_status status =
        saved ? partition_load(part, &(Reader){.next = saved->bytes, .left = saved->size}, &error)
              : ORR_OK;
    ck_assert(status == ORR_OK || status == ORR_DAMAGED);
    if (status == ORR_OK) {
        assert_ok(partition_advance(part, INT64_MAX, INT64_MAX, &error), &error);
        run_totals_add(&totals, &model->observers, 0, partition_outcome(part));
        run_totals_seal(&totals, &model->observers);
    }
    partition_free(part);
    return totals.failed ? 0 : totals.fingerprint;
}

START_TEST(a_resume_from_any_turn_ends_as_the_whole_run_does)
{
    compile(_i ? "sync" : "async");
    uint64_t whole = finish(NULL);
    ck_assert_uint_ne(whole, 0);
    for (int64_t turn = 0; turn < LAST_TURN; turn++) {
        Buffer saved = save_at(turn);
        ck_assert_uint_eq(finish(&saved), whole);
        buffer_free(&saved);
    }
    scenario_free(&scenario);
}
END_TEST

/* The resources come last in a checkpoint. Assertions and sanitizers see the rest. */
START_TEST(any_word_of_the_queues_may_be_wrong)
{
    static const int64_t WORDS[] = {-1, 0, 1, 2, 3, INT64_MAX};
    enum { LAST_WORDS = 200 };
    compile("async");
    Buffer saved = save_at(LAST_TURN - 15);
    size_t refused = 0;
    for (size_t word = 1; word <= LAST_WORDS; word++) {
        char *at = saved.bytes + saved.size - word * sizeof(int64_t);
        int64_t original;
        memcpy(&original, at, sizeof original);
        for (size_t i = 0; i < LENGTH_OF(WORDS); i++) {
            memcpy(at, &WORDS[i], sizeof original);
            refused += finish(&saved) == 0;
        }
        memcpy(at, &original, sizeof original);
    }
    ck_assert_uint_gt(refused, LAST_WORDS);
    buffer_free(&saved);
    scenario_free(&scenario);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_resume_from_any_turn_ends_as_the_whole_run_does, 0, 2);
    tcase_add_test(tests, any_word_of_the_queues_may_be_wrong);
}
