/* Time Warp does run ahead and roll back, and yet gives what one thread gives. */
#include <stdio.h>

#include "engine/warp/state.h"
#include "support/scenario.h"
#include "support/suite.h"
#include "support/warp.h"
#include "threads/thread_team.h"

static Scenario scenario;
static const uint32_t LANES[] = {2, 3, 7};

static void clean_up(void)
{
    scenario_free(&scenario);
}

static const Model *compile(const char *text)
{
    return scenario_compile(&scenario, text, NULL);
}

/* The handler does not commute, and its state decides where its message goes. */
static const Model *compile_phold(int nodes, int turns, const char *delay)
{
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "turns: %d\n"
                   "scheduling: {clock: event, work: event, order: keyed}\n"
                   "messages: {ping: {token: int}}\n"
                   "machines:\n"
                   "  Node:\n"
                   "    count: %d\n"
                   "    fields: {digest: id}\n"
                   "    dwell: forever\n"
                   "    on_create:\n"
                   "      - &send\n"
                   "        emit_message: {message: ping, target: 'Node[digest %% %d]',\n"
                   "                       payload: [digest], delay: '%s'}\n"
                   "    messages_accepted:\n"
                   "      ping:\n"
                   "        - actions:\n"
                   "            - digest = (digest * 31 + payload.token + turn) %% 1000003\n"
                   "            - record(digests, digest / 7)\n"
                   "            - *send\n",
                   turns, nodes, nodes, delay);
    return compile(text);
}

static void assert_rolled_back(const Outcome *outcome)
{
    const TimeWarpMetrics *metrics = &outcome->time_warp;
    ck_assert_int_gt(metrics->rollbacks, metrics->cascaded_rollbacks);
    ck_assert_int_gt(metrics->cascaded_rollbacks, 0);
    ck_assert_int_ge(metrics->anti_messages, metrics->cascaded_rollbacks);
    ck_assert_int_eq(metrics->committed, counters_work(&outcome->counters));
    ck_assert_int_ge(metrics->executed, metrics->committed + metrics->rollbacks);
    ck_assert_int_lt(metrics->gvt_rounds, outcome->turn / 4);
}

START_TEST(stragglers_cause_rollbacks_anti_messages_and_cascades)
{
    Outcome outcome = warp_check(compile_phold(40, 10000, "geometric(50.0)"), LANES[_i]);
    assert_rolled_back(&outcome);
}
END_TEST

START_TEST(a_slow_lane_changes_nothing)
{
    WarpRun run;
    warp_run_start(&run, compile_phold(40, 3000, "geometric(50.0)"), 3);
    warp_run_slow_one_lane(&run);
    Outcome outcome = warp_run_check(&run);
    assert_rolled_back(&outcome);
}
END_TEST

START_TEST(the_window_narrows_until_little_is_undone)
{
    TimeWarpMetrics metrics = warp_check(compile_phold(400, 2000, "geometric(20.0)"), 2).time_warp;
    ck_assert_int_gt(metrics.executed, metrics.committed);
    ck_assert_int_lt(metrics.executed, metrics.committed * 5 / 4);
}
END_TEST

START_TEST(with_enough_lookahead_nothing_is_undone)
{
    TimeWarpMetrics metrics =
        warp_check(compile_phold(3000, 400, "uniform_int(10, 30)"), 2).time_warp;
    ck_assert_int_eq(metrics.rollbacks, 0);
    ck_assert_int_eq(metrics.executed, metrics.committed);
    ck_assert_int_le(metrics.gvt_rounds, 400 / 10 + 10);
}
END_TEST

/* Every kind of state and effect that an event can have. */
#define BUSY_MACHINES(DWELL, WAKE)                                                                 \
    "messages: {ping: {v: int}, pong: {v: int}}\n"                                                 \
    "machines:\n"                                                                                  \
    "  Hub:\n"                                                                                     \
    "    count: 2\n"                                                                               \
    "    fields: {h: 0}\n"                                                                         \
    "    passive_on_entry: true\n"                                                                 \
    "    messages_accepted:\n"                                                                     \
    "      pong:\n"                                                                                \
    "        - actions:\n"                                                                         \
    "            - h = (h * 31 + payload.v) % 1000003\n"                                           \
    "            - emit_message: {message: ping, target: 'Cell[h % 25]', payload: [h]}\n"          \
    "  Cell:\n"                                                                                    \
    "    count: 24\n"                                                                              \
    "    fields: {h: id, f: 0.0, flag: false, kind: id % 2 == 0}\n"                                \
    "    lists: {seen: int}\n"                                                                     \
    "    references: {friend: Cell}\n"                                                             \
    "    states:\n"                                                                                \
    "      Calm:\n" DWELL "        events:\n"                                                      \
    "          - when: chance(0.3)\n"                                                              \
    "            actions:\n"                                                                       \
    "              - emit_message: {message: ping, target: 'Cell[h % 24]', payload: [h],\n"        \
    "                               delay: 5000000000 if chance(0.1) else exponential(4.0)}\n"     \
    "              - emit_message: {message: pong, target: 'Hub[h % 2]', payload: [1], delay: "    \
    "2}\n"                                                                                         \
    "              - emit_message: {message: pong, target: 'Hub[h % 2]', payload: [2], delay: "    \
    "2}\n"                                                                                         \
    "      Idle: {passive_on_entry: true}\n"                                                       \
    "    messages_accepted:\n"                                                                     \
    "      ping:\n"                                                                                \
    "        - when: (h + payload.v) % 9 != 0\n"                                                   \
    "          to: Idle if h % 4 == 0 else Calm\n"                                                 \
    "          actions:\n"                                                                         \
    "            - h = (h * 31 + payload.v) % 1000003\n"                                           \
    "            - f = f / 2 + random()\n"                                                         \
    "            - flag = not flag\n"                                                              \
    "            - friend = Cell[h % 24]\n"                                                        \
    "            - {if: count(seen) < 3, then: ['push(seen, h)'], else: [pop_first(seen)]}\n"      \
    "            - record(fs, f)\n"                                                                \
    "            - print(h, seen)\n" WAKE "            - if: chance(0.6)\n"                        \
    "              then: [emit_message: {message: pong, target: 'Hub[0]', payload: [h]}]\n"

#define BUSY(CLOCK, OBSERVE)                                                                       \
    "turns: 600\n"                                                                                 \
    "scheduling: {clock: " CLOCK ", work: event, order: keyed, max_cascade_depth: 5,\n"            \
    "             message_cascade_depth: 2}\n" BUSY_MACHINES(                                      \
        "        dwell: normal(6, 4)\n",                                                           \
        "            - {if: flag, then: [set_next_wake: {after: 1 + h % 30}]}\n") OBSERVE

static const char *const BUSY_MODELS[] = {
    BUSY("event", ""),
    BUSY("event", "observe: {every: 3, batches: 4, series: {calm: count(Cell.Calm)},\n"
                  "          time_averages: {idle: count(Cell.Idle)}}\n"),
    BUSY("event", "observe: {every: 50, series: {total: sum(c.h for c in Cell.Calm)}}\n"),
    BUSY("event", "observe: {time_averages: {total: sum(c.f for c in Cell)}}\n"),
    BUSY("event", "observe: {time_averages: {late: turn * count(Cell.Calm)}}\n"),
    BUSY("tick", "observe: {time_averages: {late: turn * count(Cell.Calm)}}\n"),
    "turns: 150\nscheduling: {order: keyed}\n" BUSY_MACHINES("", ""),
};

START_TEST(all_that_an_event_does_is_undone_and_committed_in_order)
{
    const Model *model = compile(BUSY_MODELS[_i]);
    for (uint32_t lanes = 2; lanes <= 3; lanes++) {
        Outcome outcome = warp_check(model, lanes);
        ck_assert(!outcome.failed);
        ck_assert_int_gt(outcome.time_warp.rollbacks, 0);
        ck_assert_int_gt(outcome.counters.messages_dropped, 0);
        ck_assert_int_gt(outcome.counters.cascade_loops_detected, 0);
    }
}
END_TEST

START_TEST(pauses_checkpoints_and_other_teams_change_nothing)
{
    WarpRun run;
    warp_run_start(&run, compile(BUSY_MODELS[1]), 2);
    for (uint32_t i = 0; i < 12; i++) {
        warp_run_advance(&run, INT64_MAX, 30);
        warp_run_advance(&run, partition_turn(run.part) + 7, INT64_MAX);
        ck_assert(!partition_ended(run.part));
        (i % 3 == 0 ? warp_run_resume : warp_run_set_lanes)(&run, i * 7 % 5);
    }
    warp_run_check(&run);
}
END_TEST

static bool count_entry(void *bytes, int64_t due, const Entry *entry)
{
    (void)due, (void)entry;
    *(size_t *)bytes += sizeof *entry;
    return true;
}

/* What the lanes have allocated for their rounds, and what their queues hold. */
static size_t lanes_memory(const Partition *part)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < part->parallel.warp->lane_count; i++) {
        const WarpLane *lane = part->parallel.warp->lanes.items[i];
        bytes += (lane->events.capacity * event_words(&part->spec) + lane->undo.capacity) *
                     sizeof(Value) +
                 lane->notes.capacity * sizeof(Note) +
                 lane->part->journals->rows.capacity * sizeof(LogRow);
        agenda_filter(&lane->part->agenda, warp_width(&part->spec), count_entry, &bytes);
    }
    return bytes;
}

/* Nothing is ever undone, so only memory limits the window. Each message leaves a stale wake. */
static const char RESTLESS[] =
    "turns: 4000\n"
    "scheduling: {clock: event, work: event, order: keyed}\n"
    "messages: {nudge: {}}\n"
    "machines:\n"
    "  Sleeper:\n"
    "    count: 100\n"
    "    dwell: 1000000\n"
    "    on_create: [&nudge {emit_message: {message: nudge, target: self, delay: 1}}]\n"
    "    events: [{}]\n"
    "    messages_accepted:\n"
    "      nudge: [actions: [*nudge, set_next_wake: {after: 1000000}]]\n";

START_TEST(memory_stays_bounded_over_a_long_run)
{
    WarpRun run;
    warp_run_start(&run, compile(RESTLESS), 2);
    warp_run_advance(&run, 400, INT64_MAX);
    size_t early = lanes_memory(run.part);
    warp_run_advance(&run, 3999, INT64_MAX);
    ck_assert_uint_le(lanes_memory(run.part), early + early / 4);
    warp_run_check(&run);
}
END_TEST

/* The window grows wide while nothing happens, and then meets far more than it can hold. */
static const char SUDDEN[] =
    "turns: 101000\n"
    "scheduling: {clock: event, work: event, order: keyed}\n"
    "messages: {ping: {}}\n"
    "machines:\n"
    "  Node:\n"
    "    count: 100\n"
    "    fields: {h: id}\n"
    "    dwell: 1 if turn >= 100000 else 100000 + id % 3 * id if id > 0 else 50\n"
    "    events:\n"
    "      - actions:\n"
    "          - if: turn % 50 == 0 and turn >= 100000\n"
    "            then: [emit_message: {message: ping, target: 'Node[h % 100]', delay: 40}]\n"
    "    messages_accepted: {ping: [actions: [h = (h * 31 + sender.id) % 1009]]}\n";

START_TEST(a_round_that_outgrows_its_room_is_cut_short)
{
    WarpRun run;
    warp_run_start(&run, compile(SUDDEN), 2);
    warp_run_advance(&run, 100999, INT64_MAX);
    for (uint32_t i = 0; i < 2; i++)
        ck_assert_uint_le(run.part->parallel.warp->lanes.items[i]->events.capacity,
                          16 * WINDOW_EVENTS);
    ck_assert_int_gt(warp_run_check(&run).counters.steps, 2 * 20 * WINDOW_EVENTS);
}
END_TEST

/* In one turn, each of a thousand events would save the whole of a long list. */
static const char HOARDER[] =
    "turns: 10\n"
    "scheduling: {clock: event, work: event, order: keyed}\n"
    "messages: {gift: {}}\n"
    "machines:\n"
    "  Giver:\n"
    "    count: 1000\n"
    "    dwell: forever\n"
    "    on_create: [emit_message: {message: gift, target: 'Hoarder[0]', delay: 5}]\n"
    "  Hoarder:\n"
    "    lists: {gifts: int}\n"
    "    dwell: forever\n"
    "    on_create: [{for: i in range(30000), do: ['push(gifts, i)']}]\n"
    "    messages_accepted: {gift: [actions: ['push(gifts, sender.id)']]}\n";

START_TEST(a_turn_that_outgrows_its_room_is_left_to_one_thread)
{
    WarpRun run;
    warp_run_start(&run, compile(HOARDER), 2);
    warp_run_advance(&run, 9, INT64_MAX);
    for (uint32_t i = 0; i < 2; i++)
        ck_assert_uint_lt(run.part->parallel.warp->lanes.items[i]->undo.capacity, 1000 * 30000 / 3);
    Outcome outcome = warp_run_check(&run);
    ck_assert_int_eq(outcome.counters.messages_delivered, 1000);
    ck_assert_int_gt(outcome.time_warp.executed, 0);
    ck_assert_int_eq(outcome.time_warp.committed, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, NULL, clean_up);
    add_sampled_loop_test(tests, stragglers_cause_rollbacks_anti_messages_and_cascades,
                          LENGTH_OF(LANES));
    tcase_add_test(tests, a_slow_lane_changes_nothing);
    tcase_add_test(tests, the_window_narrows_until_little_is_undone);
    tcase_add_test(tests, with_enough_lookahead_nothing_is_undone);
    add_sampled_loop_test(tests, all_that_an_event_does_is_undone_and_committed_in_order,
                          LENGTH_OF(BUSY_MODELS));
    tcase_add_test(tests, pauses_checkpoints_and_other_teams_change_nothing);
    tcase_add_test(tests, memory_stays_bounded_over_a_long_run);
    tcase_add_test(tests, a_round_that_outgrows_its_room_is_cut_short);
    tcase_add_test(tests, a_turn_that_outgrows_its_room_is_left_to_one_thread);
}
