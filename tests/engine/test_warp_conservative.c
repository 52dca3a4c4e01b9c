/* Conservative rounds give what one thread gives, however they end. */
#include <stdio.h>

#include "engine/warp/state.h"
#include "support/scenario.h"
#include "support/suite.h"
#include "support/warp.h"
#include "threads/thread_team.h"

static Scenario scenario;

static void clean_up(void)
{
    scenario_free(&scenario);
}

typedef struct Variant {
    const char *action;     /* goes in the handler of a ping */
    const char *rest;       /* goes at the end of the file */
    const char *scheduling; /* more keys, each after a comma */
} Variant;

/* Cells reach each other in 4 turns or more, and themselves at once. They have every kind of state
 * and effect that an event can have, and often several events in a turn. */
static const Model *compile(Variant variant)
{
    char text[4096];
    (void)snprintf(
        text, sizeof text,
        "turns: 240\n"
        "scheduling: {work: event, order: keyed%s}\n"
        "messages: {ping: {v: int}, echo: {v: int}}\n"
        "machines:\n"
        "  Cell:\n"
        "    count: 300\n"
        "    fields: {h: id, f: 0.0, flag: false}\n"
        "    lists: {seen: int}\n"
        "    references: {friend: Cell}\n"
        "    functions:\n"
        "      send(wait):\n"
        "        - emit_message: {message: ping, target: 'Cell[h %% 303]', payload: [h], delay: "
        "wait}\n"
        "      tell(): [emit_message: {message: echo, target: self, payload: [h]}]\n"
        "    on_create: [send(4)]\n"
        "    states:\n"
        "      Calm:\n"
        "        dwell: normal(6, 4)\n"
        "        events:\n"
        "          - actions:\n"
        "              - h = (h * 31 + turn) %% 1000003\n"
        "              - send(5000000000 if chance(0.05) else 4 + exponential(3.0))\n"
        "              - {if: chance(0.3), then: [send(5), send(5)]}\n"
        "              - {for: i in range(h %% 4), do: [tell()]}\n"
        "      Idle: {passive_on_entry: true}\n"
        "    messages_accepted:\n"
        "      echo:\n"
        "        - actions: [h = (h * 37 + payload.v) %% 1000003, {if: h %% 3 > 0, then: "
        "[tell()]}]\n"
        "      ping:\n"
        "        - when: (h + payload.v) %% 9 != 0\n"
        "          to: Idle if h %% 4 == 0 else Calm\n"
        "          actions:\n"
        "            - h = (h * 31 + payload.v) %% 1000003\n"
        "            - f = f / 2 + random()\n"
        "            - flag = not flag\n"
        "            - friend = Cell[h %% 300]\n"
        "            - {if: count(seen) < 3, then: ['push(seen, h)'], else: [pop_first(seen)]}\n"
        "            - {if: h %% 5 == 0, then: ['record(fs, f)', 'print(h, seen)']}\n"
        "            - {if: flag, then: [set_next_wake: {after: 1 + h %% 9}]}\n"
        "            - if: h %% 3 == 0\n"
        "              then: [emit_message: {message: echo, target: self, payload: [h], delay: h "
        "%% 2}]\n"
        "            - %s\n"
        "%s\n",
        variant.scheduling ? variant.scheduling : ", clock: event, message_cascade_depth: 2",
        variant.action ? variant.action : "h += 1", variant.rest ? variant.rest : "");
    return scenario_compile(&scenario, text, NULL);
}

/* As warp_check, and asserts that at least one round in `share` was conservative. */
static Outcome check(const Model *model, uint32_t lanes, int64_t share)
{
    WarpRun run;
    warp_run_start(&run, model, lanes);
    warp_run_advance(&run, INT64_MAX, INT64_MAX);
    ck_assert_int_gt(share * run.part->parallel.warp->conservative_rounds,
                     partition_outcome(run.part)->time_warp.gvt_rounds);
    return warp_run_check(&run);
}

static const Variant STEADY[] = {
    {0},
    {.rest = "observe: {every: 7, series: {calm: count(Cell.Calm)},\n"
             "          time_averages: {idle: count(Cell.Idle)}}"},
    {.rest = "observe: {every: 25, series: {total: sum(c.h for c in Cell.Calm)}}"},
    {.rest = "observe: {time_averages: {late: turn * count(Cell.Calm)}}"},
    {.rest = "observe: {time_averages: {total: sum(c.f for c in Cell)}}",
     .scheduling = ", clock: tick, max_cascade_depth: 3"},
    {.scheduling = ", clock: event, message_cascade_depth: 1"},
};

START_TEST(within_the_lookahead_nothing_is_undone)
{
    const Model *model = compile(STEADY[_i]);
    for (uint32_t lanes = 1; lanes <= 3; lanes++) {
        Outcome outcome = check(model, lanes, 2);
        ck_assert(!outcome.failed);
        ck_assert_int_eq(outcome.time_warp.rollbacks, 0);
        ck_assert_int_gt(outcome.counters.messages_dropped, 0);
        ck_assert_int_gt(outcome.counters.cascade_loops_detected, 0);
    }
}
END_TEST

static const char *const SURPRISES[] = {
    "{if: turn > 90 and h % 5 == 0, then: [send(2 if turn < 170 else 1)]}",
    "{if: turn > 90 and h % 50 == 0, then: [send(0)]}",
};

START_TEST(a_message_within_the_lookahead_rolls_the_lanes_back)
{
    const Model *model = compile((Variant){.action = SURPRISES[_i]});
    for (uint32_t lanes = 2; lanes <= 7; lanes += 5) {
        Outcome outcome = check(model, lanes, 20);
        ck_assert(!outcome.failed);
        ck_assert_int_gt(outcome.time_warp.rollbacks, 0);
        ck_assert_int_eq(outcome.time_warp.committed, counters_work(&outcome.counters));
    }
}
END_TEST

static const struct {
    Variant variant;
    bool fails;
} ENDINGS[] = {
    {{.action = "assert(turn < 100 or h % 50 != 0)"}, true},
    {{.rest = "stop_when: turn > 100 and count(Cell.Idle) % 13 == 0"}, false},
    {{.action = "{if: turn > 100, then: ['push(seen, h)']}", .rest = "limits: {elements: 1000}"},
     true},
    {{.rest = "limits: {work: 30000}"}, true},
    {{.rest = "observe: {invariants: {odd: turn < 100 or count(Cell.Idle) % 13 > 0}}"}, true},
};

START_TEST(a_run_ends_within_a_round_as_on_one_thread)
{
    const Model *model = compile(ENDINGS[_i].variant);
    for (uint32_t lanes = 1; lanes <= 3; lanes += 2) {
        Outcome outcome = check(model, lanes, 3);
        ck_assert_int_eq(outcome.failed, ENDINGS[_i].fails);
        ck_assert_int_lt(outcome.turn, 240);
        ck_assert_int_gt(outcome.time_warp.executed, outcome.time_warp.committed);
    }
}
END_TEST

START_TEST(pauses_checkpoints_and_other_teams_change_nothing)
{
    WarpRun run;
    warp_run_start(&run, compile((Variant){.action = SURPRISES[0]}), 2);
    int was_conservative = 0;
    for (uint32_t i = 0; i < 8; i++) {
        warp_run_advance(&run, partition_turn(run.part) + 27, INT64_MAX);
        was_conservative += round_is_conservative(&run.part->parallel.warp->round);
        (i % 3 == 0 ? warp_run_resume : warp_run_set_lanes)(&run, 1 + i * 7 % 4);
    }
    ck_assert_int_ge(was_conservative, 3);
    warp_run_check(&run);
}
END_TEST

START_TEST(a_slow_lane_changes_nothing)
{
    WarpRun run;
    warp_run_start(&run, compile((Variant){.action = SURPRISES[0]}), 3);
    warp_run_slow_one_lane(&run);
    ck_assert_int_gt(warp_run_check(&run).time_warp.rollbacks, 0);
}
END_TEST

static struct {
    Warp *warp;
    void (*barrier)(Team *team);
} starved;
static _Thread_local int barriers_left; /* 0 in any lane but the test's own thread */

static void run_out_of_memory_at_barrier(Team *team)
{
    if (barriers_left > 0 && --barriers_left == 0)
        warp_break(starved.warp->lanes.items[0]);
    starved.barrier(team);
}

/* The lane has made its report by then, so the others may learn of it only at the commit. */
START_TEST(a_lane_that_runs_out_of_memory_ends_the_run_for_all)
{
    const Model *model = compile((Variant){0});
    bool is_conservative = _i;
    for (int barriers = 1; barriers <= 6; barriers++) {
        WarpRun run;
        warp_run_start(&run, model, 2);
        warp_run_advance(&run, 2, INT64_MAX);
        starved.warp = run.part->parallel.warp;
        starved.warp->optimistic_turn = is_conservative ? 0 : TURN_MAX;
        starved.barrier = run.threads.team.barrier;
        run.threads.team.barrier = run_out_of_memory_at_barrier;
        barriers_left = barriers;
        warp_run_advance(&run, INT64_MAX, INT64_MAX);
        ck_assert(partition_ran_out_of_memory(run.part));
        ck_assert_int_eq(round_is_conservative(&starved.warp->round), is_conservative);
        warp_run_free(&run);
    }
}
END_TEST

/* The sleepers never write to each other, so nothing but room ends a pass. Near the end, a
 * turn has 100 times the events. The clock passes 2^32, where a wheel starts afresh. */
static const char CROWDING[] =
    "turns: 4294966000 + 3200\n"
    "scheduling: {clock: event, work: event, order: keyed}\n"
    "machines:\n"
    "  Sleeper:\n"
    "    count: 2000\n"
    "    fields: {h: 0}\n"
    "    dwell: 4294966000 + id % 100 if turn == 0 else 100 if turn < 4294968900 else 1\n"
    "    events: [actions: [h = (h * 31 + turn) % 1000003]]\n";

START_TEST(a_round_that_outgrows_its_room_is_cut_short)
{
    WarpRun run;
    warp_run_start(&run, scenario_compile(&scenario, CROWDING, NULL), 2);
    warp_run_advance(&run, 4294966000 + 3199, INT64_MAX);
    const Warp *warp = run.part->parallel.warp;
    for (uint32_t i = 0; i < 2; i++)
        ck_assert_uint_le(warp->lanes.items[i]->undo.capacity, 2 * 8 * CONSERVATIVE_EVENTS);
    ck_assert_int_gt(warp->conservative_rounds, 10);
    ck_assert_int_gt(warp_run_check(&run).counters.steps, 2 * 16 * CONSERVATIVE_EVENTS);
}
END_TEST

/* Each step logs 500 rows, and the window soon spans most of the run. */
static const char WORDY[] = "turns: 128\n"
                            "scheduling: {work: event, order: keyed}\n"
                            "machines:\n"
                            "  Counter:\n"
                            "    count: 32\n"
                            "    fields: {n: 0}\n"
                            "    dwell: 1\n"
                            "    events: [actions: [{for: i in range(500), do: [n += 1]}]]\n";

static const char COUNTING[] =
    "turns: 128\n"
    "scheduling: {work: event, order: keyed}\n"
    "machines:\n"
    "  Counter:\n"
    "    count: 32\n"
    "    dwell: 1\n"
    "    events: [actions: [{for: i in range(500), do: ['record(values, i / (id + 1))']}]]\n";

/* With no log, nothing but the tally's notes fills the round. */
START_TEST(a_round_that_logs_or_records_too_much_is_cut_short)
{
    bool is_conservative = _i % 2, logs = _i / 2;
    WarpRun run;
    warp_run_start_phases(&run, scenario_compile(&scenario, logs ? WORDY : COUNTING, NULL), 1,
                          logs ? LOG_FULL : LOG_NONE);
    run.method = PARALLEL_WARP;
    warp_run_set_lanes(&run, 1);
    warp_run_advance(&run, 1, INT64_MAX);
    Warp *warp = run.part->parallel.warp;
    warp->window.turns = 128;
    warp->optimistic_turn = is_conservative ? 0 : TURN_MAX;
    warp_run_advance(&run, 127, INT64_MAX);
    ck_assert_int_eq(warp->conservative_rounds > 0, is_conservative);
    const WarpLane *lane = warp->lanes.items[0];
    ck_assert_uint_le(logs ? lane->part->journals->rows.capacity : lane->notes.capacity,
                      127 * 32 * 500 * 2 / 3);
    ck_assert_int_gt(warp_run_check(&run).time_warp.rollbacks, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, NULL, clean_up);
    add_sampled_loop_test(tests, within_the_lookahead_nothing_is_undone, LENGTH_OF(STEADY));
    add_sampled_loop_test(tests, a_message_within_the_lookahead_rolls_the_lanes_back,
                          LENGTH_OF(SURPRISES));
    add_sampled_loop_test(tests, a_run_ends_within_a_round_as_on_one_thread, LENGTH_OF(ENDINGS));
    tcase_add_test(tests, pauses_checkpoints_and_other_teams_change_nothing);
    tcase_add_test(tests, a_slow_lane_changes_nothing);
    tcase_add_loop_test(tests, a_lane_that_runs_out_of_memory_ends_the_run_for_all, 0, 2);
    tcase_add_test(tests, a_round_that_outgrows_its_room_is_cut_short);
    tcase_add_loop_test(tests, a_round_that_logs_or_records_too_much_is_cut_short, 0, 4);
}
