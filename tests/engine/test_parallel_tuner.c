/* The choice between lanes and one thread. The times are made up, so nothing here is timed. */
#include <math.h>
#include <stdio.h>

#include "engine/parallel/tuner.h"
#include "engine/warp/state.h"
#include "engine/warp/warp.h"
#include "support/scenario.h"
#include "support/suite.h"
#include "support/warp.h"

enum { LANES = 16 };

typedef struct Pretence {
    double rate_on_lanes; /* in work a second; on one lane it is a million */
    double least_period;  /* the work of a turn */
    Doubt doubt;
} Pretence;

/* How many times longer than the better way the tuner takes over `work`. */
static double slowdown(Pretence run, double work)
{
    Tuner tuner = {0};
    double seconds = 0, done = 0;
    while (done < work) {
        bool on_lanes = tuner_wants_lanes(&tuner);
        double period = fmax((double)tuner_period(&tuner, LANES), run.least_period);
        double taken = period / (on_lanes ? run.rate_on_lanes : 1e6);
        tuner_record(&tuner, period, taken, LANES, on_lanes ? run.doubt : DOUBT_NONE);
        seconds += taken;
        done += period;
    }
    return seconds / (done / fmax(run.rate_on_lanes, 1e6));
}

START_TEST(a_long_run_loses_little_to_trials)
{
    static const double RATES[] = {0.2e6, 0.9e6, 1.5e6, 14e6};
    ck_assert_double_lt(slowdown((Pretence){RATES[_i], 1, DOUBT_SLIGHT}, 1e8), 1.02);
}
END_TEST

START_TEST(a_trial_of_one_lane_is_short_however_many_there_are)
{
    ck_assert_double_lt(slowdown((Pretence){14e6, 1, DOUBT_SLIGHT}, 14e6 / 20), 1.1);
}
END_TEST

START_TEST(long_turns_put_off_no_trial_where_the_doubt_is_strong)
{
    ck_assert_double_lt(slowdown((Pretence){0.2e6, 1e5, DOUBT_STRONG}, 1e8), 1.05);
    ck_assert_double_eq_tol(slowdown((Pretence){14e6, 1e6, DOUBT_SLIGHT}, 1e8), 1, 1e-9);
}
END_TEST

/* As in an epidemic, whose first turns are short. */
START_TEST(a_cheap_trial_does_not_pay_for_a_dear_one)
{
    Tuner tuner = {0};
    while (!tuner.has_made_trial)
        tuner_record(&tuner, tuner_wants_lanes(&tuner) ? 2000 : 1000, 1e-3, 2, DOUBT_SLIGHT);
    int turns = 0;
    for (; tuner_wants_lanes(&tuner); turns++)
        tuner_record(&tuner, 20000, 1e-2, 2, DOUBT_SLIGHT);
    ck_assert_double_eq_tol(2.0 / turns, 0.01, 0.001); /* A trial loses two turns' time. */
}
END_TEST

/* Leaving Time Warp may take up a whole period, and one lane is then slow for a while. */
START_TEST(a_trial_outlasts_the_cold_that_a_slow_change_leaves)
{
    Tuner tuner = {0};
    while (tuner_wants_lanes(&tuner))
        tuner_record(&tuner, 1000, 1e-3, 2, DOUBT_STRONG);
    tuner_record(&tuner, 0, 16e-3, 2, DOUBT_NONE);
    for (int period = 0; !tuner.has_made_trial; period++)
        tuner_record(&tuner, period < 14 ? 500 : 1600, 1e-3, 2, DOUBT_NONE);
    ck_assert(!tuner_wants_lanes(&tuner));
}
END_TEST

START_TEST(phases_are_in_strong_doubt_only_with_a_log)
{
    Scenario scenario = {0};
    WarpRun run;
    const char *text = "turns: 3\n"
                       "machines: {Cell: {count: 9, fields: {n: 0}, events: [actions: [n += 1]]}}";
    warp_run_start_phases(&run, scenario_compile(&scenario, text, NULL), 2, (LogLevel)_i);
    warp_run_advance(&run, 2, INT64_MAX);
    ck_assert_int_eq(run.part->parallel.doubt, _i == LOG_NONE ? DOUBT_SLIGHT : DOUBT_STRONG);
    warp_run_free(&run);
    scenario_free(&scenario);
}
END_TEST

START_TEST(periods_grow_only_while_there_is_no_doubt)
{
    Tuner tuner = {0};
    tuner_record(&tuner, 1000, 1e-3, LANES, DOUBT_NONE);
    int64_t first = tuner_period(&tuner, LANES);
    for (int i = 0; i < 1000; i++)
        tuner_record(&tuner, 1000, 1e-3, LANES, DOUBT_NONE);
    ck_assert_int_eq(tuner_period(&tuner, LANES), 8 * first);
    tuner_record(&tuner, 1000, 1e-3, LANES, DOUBT_STRONG);
    ck_assert_int_eq(tuner_period(&tuner, LANES), first);
}
END_TEST

START_TEST(a_lengthened_period_is_not_taken_for_a_long_turn)
{
    Tuner tuner = {0};
    for (int i = 0; i < 34; i++) {
        double work = (double)tuner_period(&tuner, LANES);
        ck_assert(tuner_wants_lanes(&tuner));
        tuner_record(&tuner, work, work / 4e6, LANES, i < 2 || i >= 32 ? DOUBT_SLIGHT : DOUBT_NONE);
    }
    ck_assert(!tuner_wants_lanes(&tuner));
}
END_TEST

/* In each turn, a cell gets so many messages. */
static const Model *compile_gossip(Scenario *scenario, int messages, int turns)
{
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "turns: %d\n"
                   "scheduling: {clock: event, work: event, order: keyed}\n"
                   "messages: {news: {}}\n"
                   "machines:\n"
                   "  Cell:\n"
                   "    count: 256\n"
                   "    fields: {heard: 0}\n"
                   "    dwell: 1\n"
                   "    events:\n"
                   "      - actions:\n"
                   "          - for: i in range(%d)\n"
                   "            do: [emit_message: {message: news, target: 'Cell[(id + i) %% "
                   "256]', delay: 3}]\n"
                   "    messages_accepted: {news: [actions: [heard += 1]]}\n",
                   turns, messages);
    return scenario_compile(scenario, text, NULL);
}

START_TEST(time_warp_doubts_itself_where_an_entity_has_many_events_in_a_turn)
{
    Scenario scenario = {0};
    WarpRun run;
    warp_run_start(&run, compile_gossip(&scenario, _i == 0 ? 1 : 8, 30), 2);
    warp_run_advance(&run, 29, INT64_MAX);
    const WarpLane *lane = run.part->parallel.warp->lanes.items[0];
    ck_assert_int_eq(lane->summary.useful_seconds < lane->seconds / 2, _i == 1);
    warp_run_check(&run);
    scenario_free(&scenario);
}
END_TEST

static const Warp *timed;

/* Time goes by only as the caller's lane sends, so nothing is lost to waiting. */
static double seconds_of_sending(void)
{
    return 1e-5 * (double)timed->lanes.items[warp_own_lane()]->sequence;
}

START_TEST(time_warp_asks_for_a_trial_if_it_may_be_losing_and_once_in_a_long_run)
{
    bool is_losing = _i;
    Scenario scenario = {0};
    WarpRun run;
    warp_run_start(&run, compile_gossip(&scenario, is_losing ? 8 : 1, 400), 2);
    warp_run_advance(&run, 5, INT64_MAX);
    Warp *warp = run.part->parallel.warp;
    timed = warp;
    warp->entry_seconds = warp->seconds_since_entry = warp->seconds_maybe_lost = 0;
    warp_run_note_lanes(&run);
    run.threads.team.seconds = seconds_of_sending;
    warp_run_advance(&run, 20, INT64_MAX);
    ck_assert_int_eq(warp_may_not_pay(run.part), is_losing);
    warp_run_advance(&run, is_losing ? 30 : 399, INT64_MAX);
    ck_assert(warp_may_not_pay(run.part));
    run.part->parallel.tuner.has_made_trial = true;
    ck_assert_int_eq(warp_may_not_pay(run.part), is_losing);
    warp_run_free(&run);
    scenario_free(&scenario);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_long_run_loses_little_to_trials, 0, 4);
    tcase_add_test(tests, a_trial_of_one_lane_is_short_however_many_there_are);
    tcase_add_test(tests, long_turns_put_off_no_trial_where_the_doubt_is_strong);
    tcase_add_test(tests, a_lengthened_period_is_not_taken_for_a_long_turn);
    tcase_add_test(tests, a_cheap_trial_does_not_pay_for_a_dear_one);
    tcase_add_loop_test(tests, phases_are_in_strong_doubt_only_with_a_log, LOG_NONE, LOG_FULL + 1);
    tcase_add_test(tests, a_trial_outlasts_the_cold_that_a_slow_change_leaves);
    tcase_add_test(tests, periods_grow_only_while_there_is_no_doubt);
    tcase_add_loop_test(
        tests, time_warp_asks_for_a_trial_if_it_may_be_losing_and_once_in_a_long_run, 0, 2);
    tcase_add_loop_test(tests, time_warp_doubts_itself_where_an_entity_has_many_events_in_a_turn, 0,
                        2);
}
