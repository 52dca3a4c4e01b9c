#include "engine/parallel/tuner.h"

#include <math.h>

#define PERIOD_SECONDS 1e-3
/* Lanes must gain this much, since they keep other work from their cores. */
#define LEAST_GAIN 1.03
/* A gain that is only estimated must be this large to be trusted. */
#define SURE_GAIN 1.5
/* The run goes on for this many times what a trial has lost, before the next. */
#define PATIENCE 100.0
/* The same, for a choice that may well be wrong, such as a change of mind that may be chance. */
#define SHORT_PATIENCE 10.0
/* A step or a delivery is light if it takes a lane less than this. */
#define LIGHT_ITEM_SECONDS 2e-7

enum { FIRST_PERIOD_WORK = 4096, LEAST_PERIODS_BETWEEN_TRIALS = 3, LEAST_TRIAL_PERIODS = 2 };
enum { MOST_LANES_THAT_LOSE = 4 };
/* The lanes must stop at the end of a period. So after each so many with no doubt, a period is
 * longer by PERIOD_SECONDS, up to the longest. */
enum { SURE_PERIODS_A_STEP = 4, MOST_STEPS = 7 };

/* The lanes take about twice as long to keep and merge the rows as lane 0 takes to apply them. */
bool tuner_doubts_log(double seconds, double row_seconds, uint32_t lanes)
{
    double on_one_lane = (seconds - row_seconds) * lanes - 2 * row_seconds;
    return row_seconds > 0 && on_one_lane < SURE_GAIN * seconds;
}

bool tuner_wants_lanes(const Tuner *tuner)
{
    return tuner->prefers_one_lane == tuner->is_in_trial;
}

static double period_seconds(const Tuner *tuner)
{
    uint32_t steps = tuner->sure_periods / SURE_PERIODS_A_STEP;
    return PERIOD_SECONDS * (1 + steps);
}

/* The rate is that of the preferred way, and a trial of one lane may have only its share of it. */
static double expected_rate(const Tuner *tuner, uint32_t lanes)
{
    return tuner->is_in_trial && !tuner->prefers_one_lane ? tuner->rate / lanes : tuner->rate;
}

int64_t tuner_period(const Tuner *tuner, uint32_t lanes)
{
    double rate = expected_rate(tuner, lanes);
    return rate > 0 ? (int64_t)fmax(rate * period_seconds(tuner), 1) : FIRST_PERIOD_WORK;
}

static void conclude_trial(Tuner *tuner)
{
    double rate = tuner->sample.work / tuner->sample.seconds;
    double seconds = tuner->warm_up.seconds + tuner->sample.seconds;
    bool is_better = tuner->prefers_one_lane ? rate > tuner->rate * LEAST_GAIN
                                             : rate * LEAST_GAIN >= tuner->rate;
    double lost = seconds - (tuner->warm_up.work + tuner->sample.work) / tuner->rate;
    if (is_better) {
        tuner->prefers_one_lane = !tuner->prefers_one_lane;
        tuner->rate = rate;
        tuner->credit = -SHORT_PATIENCE * seconds;
    } else {
        tuner->credit = -PATIENCE * fmax(lost, seconds / 10);
    }
    tuner->periods = 0;
    tuner->is_in_trial = false;
    tuner->has_made_trial = true;
}

/* Most trials are one period of warm-up and one of sample. But moving a large agenda to or from
 * Time Warp leaves the caches cold for about as long again, so then both last longer. */
static void record_trial(Tuner *tuner, double work, double seconds, uint32_t lanes)
{
    if (tuner->warm_up.seconds == 0)
        tuner->moving_seconds =
            fmin(seconds - work / expected_rate(tuner, lanes), tuner->most_moving_seconds);
    bool is_warm = tuner->warm_up.seconds > fmax(2 * tuner->moving_seconds, 0);
    Stint *stint = is_warm ? &tuner->sample : &tuner->warm_up;
    stint->work += work;
    stint->seconds += seconds;
    if (tuner->sample.work > 0 && tuner->sample.seconds >= tuner->moving_seconds / 2)
        conclude_trial(tuner);
}

/* Where the cores share no cache, a light item can take a lane several times what it takes one
 * thread. A few lanes then lose, however long their phases are. */
static bool may_lose_to_sharing(const Tuner *tuner, uint32_t lanes)
{
    return lanes <= MOST_LANES_THAT_LOSE && lanes / tuner->rate < LIGHT_ITEM_SECONDS;
}

/* Trying a turn that outlasts many periods on one lane would cost much, whatever the last trial
 * did. So the run must first have lasted many times as long. */
static double credit_for_trial(const Tuner *tuner, double seconds, uint32_t lanes, Doubt doubt)
{
    if (doubt != DOUBT_SLIGHT || seconds <= 4 * PERIOD_SECONDS)
        return 0;
    bool is_urgent = !tuner->has_made_trial && may_lose_to_sharing(tuner, lanes);
    return (is_urgent ? SHORT_PATIENCE : PATIENCE) * LEAST_TRIAL_PERIODS * seconds * (lanes - 1);
}

void tuner_record(Tuner *tuner, double work, double seconds, uint32_t lanes, Doubt doubt)
{
    if (tuner->is_in_trial && seconds > 0) {
        record_trial(tuner, work, seconds, lanes);
        return;
    }
    if (work <= 0 || seconds <= 0)
        return;
    tuner->rate += (work / seconds - tuner->rate) / (tuner->rate > 0 ? 2 : 1);
    tuner->credit += seconds;
    if (doubt == DOUBT_NONE && !tuner->prefers_one_lane) {
        tuner->sure_periods += tuner->sure_periods < SURE_PERIODS_A_STEP * MOST_STEPS;
        return;
    }
    tuner->sure_periods = 0;
    if (++tuner->periods < LEAST_PERIODS_BETWEEN_TRIALS ||
        tuner->credit < credit_for_trial(tuner, seconds, lanes, doubt))
        return;
    tuner->is_in_trial = true;
    tuner->warm_up = tuner->sample = (Stint){0};
}
