/* What cannot be seen from a run's output: the agenda's stale entries, and the backstop. */
#include "engine/scan.h"
#include "engine/wake.h"
#include "support/scenario.h"
#include "support/suite.h"
#include "support/warp.h"

static Scenario scenario;
static Partition *part;
static Error error;

static void start(const char *text)
{
    const Model *model = scenario_compile(&scenario, text, NULL);
    assert_ok(partition_new(model, 0, &(RunOptions){.seed = 1}, &part, &error), &error);
}

static void advance(int64_t until)
{
    assert_ok(partition_advance(part, until, INT64_MAX, &error), &error);
}

static void clean_up(void)
{
    partition_free(part);
    scenario_free(&scenario);
}

static bool count_entry(void *count, int64_t due, const Entry *entry)
{
    (void)due;
    (void)entry;
    ++*(int64_t *)count;
    return true;
}

/* Each turn a sleeper's wake moves between two far turns, so every second stale entry looks valid.
 */
static const char RESTLESS[] =
    "turns: 100001\n"
    "scheduling: {clock: event, work: event}\n"
    "messages: {nudge: {}}\n"
    "machines:\n"
    "  Nudger:\n"
    "    dwell: 1 if turn < 5001 else 200000\n"
    "    events:\n"
    "      - actions: [emit_message: {message: nudge, target: Sleeper}]\n"
    "  Sleeper:\n"
    "    count: 10\n"
    "    dwell: forever\n"
    "    messages_accepted:\n"
    "      nudge:\n"
    "        handlers:\n"
    "          - actions: [set_next_wake: {at: 100000 + turn % 2}]\n";

START_TEST(stale_entries_do_not_pile_up)
{
    start(RESTLESS);
    for (int64_t turn = 1; turn <= 5001; turn += 50) {
        advance(turn);
        int64_t entries = 0;
        agenda_filter(&part->agenda, part->spec.width, count_entry, &entries);
        ck_assert_int_eq(part->queued, 11);
        ck_assert_int_eq(entries, part->queued + part->stale);
        ck_assert_int_le(part->stale, STALE_WAKES_IGNORED);
    }
}
END_TEST

START_TEST(an_entity_with_several_entries_for_a_turn_steps_once)
{
    start(RESTLESS);
    advance(INT64_MAX);
    const Outcome *outcome = partition_outcome(part);
    ck_assert_int_eq(outcome->counters.steps, 5001 + 10);
    ck_assert_int_eq(outcome->queue.processed, 5001 + 10);
    ck_assert_int_eq(outcome->queue.peak_queued, 11);
    ck_assert_int_eq(part->stale, 0);
}
END_TEST

/* The sleeper is armed for turn 10 twice, and the run fails before it steps. */
START_TEST(a_failed_turn_counts_a_repeated_wake_once)
{
    start("turns: 20\n"
          "scheduling: {work: frame}\n"
          "messages: {nudge: {}}\n"
          "machines:\n"
          "  Nudger:\n"
          "    fields: {share: 0}\n"
          "    events:\n"
          "      - when: turn <= 3\n"
          "        actions: [emit_message: {message: nudge, target: Sleeper}]\n"
          "      - actions: [share = 1 // (10 - turn)]\n"
          "  Sleeper:\n"
          "    dwell: 15\n"
          "    messages_accepted:\n"
          "      nudge: [{actions: [set_next_wake: {at: 11 - turn % 2}]}]\n");
    advance(INT64_MAX);
    const Outcome *outcome = partition_outcome(part);
    ck_assert(outcome->failed && outcome->turn == 10);
    ck_assert_int_eq(outcome->queue.processed, 10 + 1);
}
END_TEST

/* All step in each of 10 turns, and then only the first goes on, in every second turn. */
static const char CROWD[] = "turns: 20\n"
                            "scheduling: {clock: event, work: event}\n"
                            "machines:\n"
                            "  Walker:\n"
                            "    count: 100\n"
                            "    dwell: 1 if turn < 10 else 2 if id == 0 else 1000\n"
                            "    fields: {steps: 0}\n"
                            "    events: [{actions: [steps += 1]}]\n";

START_TEST(a_busy_machine_has_one_entry_for_all_its_next_steps)
{
    start(CROWD);
    for (int64_t turn = 1; turn < 20; turn++) {
        advance(turn);
        int64_t entries = 0;
        agenda_filter(&part->agenda, part->spec.width, count_entry, &entries);
        ck_assert_int_eq(part->queued, 100);
        ck_assert_int_eq(entries, part->queued + part->stale);
        ck_assert(turn < 2 || turn >= 10 || entries == 1);
    }
    advance(INT64_MAX);
    const Outcome *outcome = partition_outcome(part);
    ck_assert_int_eq(outcome->counters.steps, 10 * 100 + 5);
    ck_assert_int_eq(outcome->queue.processed, 10 * 100 + 5);
    ck_assert_int_eq(part->stale, 0);
}
END_TEST

START_TEST(an_unarmed_entity_is_armed_for_the_next_turn_with_a_warning)
{
    start("turns: 30\n"
          "scheduling: {clock: event, work: event}\n"
          "machines: {Ticker: {dwell: 10}}\n");
    advance(12);
    part->world.tables[0].wake[0] = 10;
    ck_assert(wake_rebuild(part));
    ck_assert_int_eq(world_wake_of(partition_world(part), 0, 0), 13);
    advance(INT64_MAX);
    const Outcome *outcome = partition_outcome(part);
    ck_assert_int_eq(outcome->counters.steps, 3); /* at 10, 13 and 23 */
    ck_assert_uint_eq(outcome->warning_count, 1);
    assert_contains(outcome->warnings[0], "no next wake");
}
END_TEST

/* At the checkpoint, the children are still to be activated. */
START_TEST(a_resume_keeps_the_wake_that_a_new_entity_has_set)
{
    const Model *model = scenario_compile(
        &scenario,
        "turns: 30\n"
        "scheduling: {clock: event, work: event}\n"
        "machines:\n"
        "  Parent: {count: 500, dwell: 20, events: [{actions: [{spawn: {machine: Child}}]}]}\n"
        "  Child:\n"
        "    count: 0\n"
        "    dwell: 50\n"
        "    on_create: [{set_next_wake: {at: 25}}]\n"
        "    events: [{actions: [drop]}]\n",
        NULL);
    WarpRun run;
    warp_run_start_phases(&run, model, 0, LOG_FULL);
    warp_run_advance(&run, 20, INT64_MAX);
    warp_run_resume(&run, 0);
    ck_assert_int_eq(warp_run_check(&run).counters.steps, 500 + 500);
}
END_TEST

/* A tenth are due in each turn: always the same, or each in every tenth turn. */
static const char *const TENTHS[] = {
    "turns: 201\nscheduling: {work: event}\n"
    "machines: {Cell: {count: 1000, dwell: 1 if id % 10 == 0 else 1000, events: [{}]}}\n",
    "turns: 201\nscheduling: {work: event}\n"
    "machines: {Cell: {count: 1000, dwell: 1 + id % 10 if turn == 0 else 10, events: [{}]}}\n",
};

START_TEST(a_tenth_are_found_by_a_scan_only_if_that_saves_their_entries)
{
    start(TENTHS[_i]);
    int scans = 0;
    for (int64_t turn = 1; turn < 200; turn++) {
        advance(turn);
        scans += scan_is_planned(part);
        ck_assert_int_eq(part->lane.counters.steps, 100 * turn);
    }
    if (_i == 0)
        ck_assert_int_gt(scans, 190);
    else
        ck_assert_int_lt(scans, 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, clean_up);
    tcase_add_test(tests, stale_entries_do_not_pile_up);
    tcase_add_test(tests, an_entity_with_several_entries_for_a_turn_steps_once);
    tcase_add_test(tests, a_failed_turn_counts_a_repeated_wake_once);
    tcase_add_test(tests, a_busy_machine_has_one_entry_for_all_its_next_steps);
    tcase_add_test(tests, a_resume_keeps_the_wake_that_a_new_entity_has_set);
    tcase_add_test(tests, an_unarmed_entity_is_armed_for_the_next_turn_with_a_warning);
    tcase_add_loop_test(tests, a_tenth_are_found_by_a_scan_only_if_that_saves_their_entries, 0,
                        LENGTH_OF(TENTHS));
}
