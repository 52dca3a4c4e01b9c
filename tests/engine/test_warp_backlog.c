/* Tallies and log rows may be committed during the next round. */
#include <stdio.h>

#include "engine/warp/state.h"
#include "support/scenario.h"
#include "support/suite.h"
#include "support/warp.h"
#include "threads/thread_team.h"

static Scenario scenario;
static WarpRun run;

/* Lane 0 is told that it is early, except at one in so many questions. */
static int late_one_in;
static int questions;

static void clean_up(void)
{
    scenario_free(&scenario);
}

static bool pretend_others_wait(const Team *team)
{
    (void)team;
    return ++questions % late_one_in == 0;
}

/* The mean of the floats depends on their order, and the queue keeps reaching new peaks. */
static void start(const char *action, const char *rest, int late)
{
    char text[2048];
    (void)snprintf(text, sizeof text,
                   "turns: 400\n"
                   "scheduling: {clock: event, work: event, order: keyed}\n"
                   "messages: {ping: {}}\n"
                   "machines:\n"
                   "  Node:\n"
                   "    count: 100\n"
                   "    fields: {f: random()}\n"
                   "    dwell: 10 + id\n"
                   "    events:\n"
                   "      - actions:\n"
                   "          - &send\n"
                   "            emit_message: {message: ping, target: pick(Node),\n"
                   "                           delay: 'uniform_int(5, 20)'}\n"
                   "    messages_accepted:\n"
                   "      ping:\n"
                   "        - actions: [f = f / 2 + random(), 'record(fs, f)', *send, %s]\n"
                   "%s\n",
                   action, rest);
    warp_run_start(&run, scenario_compile(&scenario, text, NULL), 3);
    run.threads.team.others_wait = pretend_others_wait;
    late_one_in = late;
    questions = 0;
}

static const int LATE[] = {1, 3, INT32_MAX};

START_TEST(it_does_not_matter_how_early_lane_0_is)
{
    start("f += 1", "observe: {every: 90, batches: 7, series: {nodes: count(Node)}}", LATE[_i]);
    ck_assert(!warp_run_check(&run).failed);
    ck_assert_int_gt(questions, 0);
}
END_TEST

START_TEST(what_is_printed_or_measured_does_not_wait)
{
    start(_i == 0 ? "print(f)" : "f += 1", _i == 0 ? "" : "stop_when: turn > 390", INT32_MAX);
    warp_run_advance(&run, 50, INT64_MAX);
    questions = 0;
    ck_assert(!warp_run_check(&run).failed);
    ck_assert_int_eq(questions, 0);
}
END_TEST

START_TEST(a_failure_keeps_the_rows_of_the_round_before)
{
    start("assert(turn < 300)", "", LATE[_i]);
    ck_assert(warp_run_check(&run).failed);
    ck_assert_int_gt(questions, 0);
}
END_TEST

static orr_status refuse_block(void *context, const LogBlock *block, Error *error)
{
    (void)context, (void)block;
    return error_set(error, ORR_SYSTEM, "the disk is full");
}

START_TEST(a_log_that_cannot_be_written_stops_the_run)
{
    start("{for: i in range(10), do: [f += 1]}", "", LATE[_i]);
    run.part->lane.log.sink.take = refuse_block;
    Error error;
    ck_assert_int_eq(partition_advance(run.part, INT64_MAX, INT64_MAX, &error), ORR_SYSTEM);
    ck_assert_str_eq(error.text, "the disk is full");
    ck_assert_int_lt(partition_turn(run.part), 400);
    ck_assert_int_gt(questions, 0);
    warp_run_free(&run);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, NULL, clean_up);
    tcase_add_loop_test(tests, it_does_not_matter_how_early_lane_0_is, 0, LENGTH_OF(LATE));
    tcase_add_loop_test(tests, what_is_printed_or_measured_does_not_wait, 0, 2);
    add_sampled_loop_test(tests, a_failure_keeps_the_rows_of_the_round_before, LENGTH_OF(LATE));
    add_sampled_loop_test(tests, a_log_that_cannot_be_written_stops_the_run, LENGTH_OF(LATE));
}
