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

START_TEST(long_turns_are_soon_tried_on_one_lane_only_if_their_items_are_light)
{
    bool is_light = _i;
    Tuner tuner = {0};
    int turns = 0;
    for (; tuner_wants_lanes(&tuner); turns++)
        tuner_record(&tuner, is_light ? 1e8 : 1e6, 1, 2, DOUBT_SLIGHT);
    ck_assert_int_eq(turns, is_light ? 20 : 200);
}
END_TEST

/* Gives a tuner whose trial of one lane has begun with a period of so long, and no work. */
static Tuner begin_slow_trial(double seconds, double most_moving_seconds)
{
    Tuner tuner = {.most_moving_seconds = most_moving_seconds};
    while (tuner_wants_lanes(&tuner))
        tuner_record(&tuner, 1000, 1e-3, 2, DOUBT_STRONG);
    tuner_record(&tuner, 0, seconds, 2, DOUBT_NONE);
    return tuner;
}

/* Leaving Time Warp may take up a whole period, and one lane is then slow for a while. */
START_TEST(a_trial_outlasts_the_cold_that_a_slow_change_leaves)
{
    Tuner tuner = begin_slow_trial(16e-3, 20e-3);
    for (int period = 0; !tuner.has_made_trial; period++)
        tuner_record(&tuner, period < 19 ? 500 : 1600, 1e-3, 2, DOUBT_NONE);
    ck_assert(!tuner_wants_lanes(&tuner));
}
END_TEST

START_TEST(a_stall_does_not_lengthen_a_trial)
{
    Tuner tuner = begin_slow_trial(5, 0);
    tuner_record(&tuner, 500, 1e-3, 2, DOUBT_NONE);
    ck_assert(tuner.has_made_trial && tuner_wants_lanes(&tuner));
}
END_TEST

/* Otherwise a trial of a long turn could cost as much as the rest of the run. */
START_TEST(a_log_raises_doubt_only_where_a_trial_would_cost_little)
{
    for (uint32_t lanes = 2; lanes <= 64; lanes *= 2) {
        ck_assert(!tuner_doubts_log(1, 0.1, lanes));
        ck_assert(tuner_doubts_log(1, 0.99, lanes));
        ck_assert_int_eq(tuner_doubts_log(1, 0.3, lanes), lanes == 2);
    }
}
END_TEST

static const Partition *logging;

static double seconds_of_logging(void)
{
    return 1e-6 * logging->lane.log.sink.block->count;
}

START_TEST(phases_whose_time_goes_on_the_log_are_in_strong_doubt)
{
    Scenario scenario = {0};
    WarpRun run;
    const char *text =
        "turns: 3\n"
        "machines: {Cell: {count: 4096, fields: {n: 0}, events: [actions: [n += 1]]}}";
    warp_run_start_phases(&run, scenario_compile(&scenario, text, NULL), 2, LOG_CHANGES);
    run.method = PARALLEL_AUTO;
    warp_run_set_lanes(&run, 2);
    logging = run.part;
    run.threads.team.seconds = seconds_of_logging;
    warp_run_advance(&run, 1, INT64_MAX);
    ck_assert_int_eq(run.part->parallel.doubt, DOUBT_STRONG);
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
    tcase_add_loop_test(tests, long_turns_are_soon_tried_on_one_lane_only_if_their_items_are_light,
                        0, 2);
    tcase_add_test(tests, a_stall_does_not_lengthen_a_trial);
    tcase_add_test(tests, a_log_raises_doubt_only_where_a_trial_would_cost_little);
    tcase_add_test(tests, phases_whose_time_goes_on_the_log_are_in_strong_doubt);
    tcase_add_test(tests, a_trial_outlasts_the_cold_that_a_slow_change_leaves);
    tcase_add_test(tests, periods_grow_only_while_there_is_no_doubt);
    tcase_add_loop_test(
        tests, time_warp_asks_for_a_trial_if_it_may_be_losing_and_once_in_a_long_run, 0, 2);
    tcase_add_loop_test(tests, time_warp_doubts_itself_where_an_entity_has_many_events_in_a_turn, 0,
                        2);
}
