/* Under Time Warp a run ends where one thread ends it, and never for what was rolled back. */
#include <stdio.h>

#include "engine/warp/warp.h"
#include "support/scenario.h"
#include "support/suite.h"
#include "support/warp.h"
#include "threads/thread_team.h"

static Scenario scenario;

static void clean_up(void)
{
    scenario_free(&scenario);
}

/* `action` goes in the handler, and `rest` at the end of the file. */
static const Model *compile_gossip(const char *action, const char *rest)
{
    char text[2048];
    (void)snprintf(text, sizeof text,
                   "turns: 5000\n"
                   "scheduling: {clock: event, work: event, order: keyed}\n"
                   "messages: {ping: {token: int}}\n"
                   "machines:\n"
                   "  Node:\n"
                   "    count: 40\n"
                   "    fields: {digest: id}\n"
                   "    lists: {kept: int}\n"
                   "    states: {Even: {dwell: forever}, Odd: {dwell: forever}}\n"
                   "    on_create:\n"
                   "      - &send\n"
                   "        emit_message: {message: ping, target: 'Node[digest %% 40]',\n"
                   "                       payload: [digest], delay: geometric(50.0)}\n"
                   "    messages_accepted:\n"
                   "      ping:\n"
                   "        - to: Even if digest %% 2 == 0 else Odd\n"
                   "          actions:\n"
                   "            - digest = (digest * 31 + payload.token + turn) %% 1000003\n"
                   "            - *send\n"
                   "            - %s\n"
                   "%s\n",
                   action, rest);
    return scenario_compile(&scenario, text, NULL);
}

static const struct {
    const char *action, *rest;
    bool fails;
} ENDINGS[] = {
    {"assert(turn < 1000 or digest % 50 != 0)", "", true},
    {"push(kept, digest)", "limits: {elements: 900}", true},
    {"{if: digest % 9 == 0, then: [*send]}", "limits: {messages: 200}", true},
    {"print(digest)", "limits: {work: 1500}", true},
    {"print(digest)", "observe: {invariants: {mixed: turn < 500 or count(Node.Odd) < 24}}", true},
    {"print(digest)", "observe: {every: 9, series: {a: 1 // (1 if turn < 700 else 0)}}", true},
    {"record(all, digest)", "stop_when: count(Node.Odd) > 25", false},
    {"record(all, digest)",
     "stop_when: count(Node.Odd) > 25\n"
     "observe: {every: 1000, series: {total: sum(n.digest for n in Node)}}",
     false},
    {"print(digest)", "stop_when: turn > 300 and sum(n.digest for n in Node) % 50 == 0", false},
};

START_TEST(a_run_ends_as_on_one_thread)
{
    const Model *model = compile_gossip(ENDINGS[_i].action, ENDINGS[_i].rest);
    for (uint32_t lanes = 1; lanes <= 3; lanes++) {
        Outcome outcome = warp_check(model, lanes);
        ck_assert_int_eq(outcome.failed, ENDINGS[_i].fails);
        ck_assert_int_lt(outcome.turn, 5000);
        ck_assert_int_gt(outcome.time_warp.committed, 0);
    }
}
END_TEST

START_TEST(a_limit_that_only_a_lane_passes_ends_nothing)
{
    ck_assert(!warp_check(compile_gossip("print(digest)", "limits: {messages: 45}"), 2).failed);
}
END_TEST

/* Every tenth turn the guard is told the time, and a turn later it wakes and expects to have been.
 * Its lane runs ahead of the news, and so meets a state that never comes to be. */
static const Model *compile_guard(const char *action)
{
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "turns: 2000\n"
                   "scheduling: {clock: event, work: event, order: keyed}\n"
                   "messages: {time: {}}\n"
                   "machines:\n"
                   "  Clock:\n"
                   "    dwell: 10\n"
                   "    events: [actions: [emit_message: {message: time, target: 'Guard[0]'}]]\n"
                   "  Guard:\n"
                   "    fields: {told: 0, total: 0}\n"
                   "    dwell: 11 if turn == 0 else 10\n"
                   "    events: [actions: [let late = turn - 1 - told, %s]]\n"
                   "    messages_accepted: {time: [actions: [told = turn]]}\n",
                   action);
    return scenario_compile(&scenario, text, NULL);
}

static const char *const MISHAPS[] = {
    "assert(late == 0)",
    "{while: late > 0, do: [total += 1]}",
    "{for: i in range(late * 1000), do: [{for: j in range(100000), do: [total += 1]}]}",
};

START_TEST(a_failure_or_an_endless_loop_that_is_rolled_back_never_happened)
{
    WarpRun run;
    warp_run_start(&run, compile_guard(MISHAPS[_i]), 2);
    warp_run_advance(&run, 60, INT64_MAX);
    const Outcome *so_far = partition_outcome(run.part);
    ck_assert_int_gt(so_far->time_warp.rollbacks, 0);
    ck_assert_int_eq(so_far->time_warp.committed, counters_work(&so_far->counters));
    warp_run_set_lanes(&run, 0);
    ck_assert(!warp_run_check(&run).failed);
}
END_TEST

/* A stop may come before a run that is being executed again has caught up. */
START_TEST(a_checkpoint_in_a_redo_knows_what_has_been_printed)
{
    WarpRun run;
    warp_run_start(&run, compile_gossip("print(digest)", ""), 0);
    warp_run_advance(&run, 300, INT64_MAX);
    warp_run_redo(&run, (Redo){.is_on = true, .turn = 300, .printed = partition_printed(run.part)});
    warp_run_advance(&run, 100, INT64_MAX);
    warp_run_resume(&run, 0);
    warp_run_advance(&run, 200, INT64_MAX);
    warp_run_resume(&run, 2);
    warp_run_check(&run);
}
END_TEST

static Partition *interrupted;
static void (*plain_barrier)(Team *team);

static void interrupt_and_wait(Team *team)
{
    partition_interrupt(interrupted);
    plain_barrier(team);
}

START_TEST(an_interrupt_reaches_the_lanes)
{
    WarpRun run;
    warp_run_start(&run, compile_gossip("print(digest)", ""), 2);
    warp_run_advance(&run, 100, INT64_MAX);
    interrupted = run.part;
    plain_barrier = run.threads.team.barrier;
    run.threads.team.barrier = interrupt_and_wait;
    warp_run_advance(&run, INT64_MAX, INT64_MAX);
    run.threads.team.barrier = plain_barrier;
    ck_assert(partition_was_interrupted(run.part));
    ck_assert_int_lt(partition_turn(run.part), 5000);
    warp_run_free(&run);
}
END_TEST

static const struct {
    const char *action;
    ObstacleKind kind;
} OBSTACLES_MET[] = {
    {"digest += Node[0].id + count(Node) + count(Node[0].kept)", OBSTACLE_NONE},
    {"digest += Node[0].digest", OBSTACLE_WARP_READS_FIELD},
    {"digest += count(Node.Odd)", OBSTACLE_WARP_READS_STATE},
    {"digest += 1 if sender.state == Odd else 0", OBSTACLE_WARP_READS_STATE},
    {"drop", OBSTACLE_WARP_POPULATION},
};

START_TEST(only_what_never_changes_may_be_read_of_others)
{
    const Model *model = compile_gossip(OBSTACLES_MET[_i].action, "");
    Obstacle obstacle = model->program->warp_plans[0].obstacle;
    ck_assert_int_eq(obstacle.kind, OBSTACLES_MET[_i].kind);
    if (obstacle.kind != OBSTACLE_NONE)
        ck_assert_int_eq(model->program->positions[obstacle.site].line, 20);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, NULL, clean_up);
    add_sampled_loop_test(tests, a_run_ends_as_on_one_thread, LENGTH_OF(ENDINGS));
    tcase_add_test(tests, a_limit_that_only_a_lane_passes_ends_nothing);
    add_sampled_loop_test(tests, a_failure_or_an_endless_loop_that_is_rolled_back_never_happened,
                          LENGTH_OF(MISHAPS));
    tcase_add_test(tests, a_checkpoint_in_a_redo_knows_what_has_been_printed);
    tcase_add_test(tests, an_interrupt_reaches_the_lanes);
    tcase_add_loop_test(tests, only_what_never_changes_may_be_read_of_others, 0,
                        LENGTH_OF(OBSTACLES_MET));
}
