/* Decides whether lanes pay, by timing the run with them and without.
 *
 * The run goes in short periods. Most use the way that was last found quicker, and now and then a
 * trial uses the other. Trials are spaced by what they cost, so that they take about 1% of the run.
 */
#ifndef ORRERY_ENGINE_PARALLEL_TUNER_H
#define ORRERY_ENGINE_PARALLEL_TUNER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Stint {
    double work, seconds;
} Stint;

/* A zeroed one starts on lanes. */
typedef struct Tuner {
    bool prefers_one_lane;
    double rate;           /* of the preferred way, in work a second; 0 until it is known */
    double credit;         /* the seconds since the last trial, less those that it called for */
    uint32_t periods;      /* since the last trial */
    uint32_t sure_periods; /* in a row, in which there was no doubt */
    bool has_made_trial;
    bool is_in_trial;
    /* A trial first warms up: it wakes threads, and moves data between caches or queues. */
    Stint warm_up, sample;
    double moving_seconds;      /* of its first period, beyond what the work explains */
    double most_moving_seconds; /* The owner sets this. More is a stall, as of a suspended job. */
} Tuner;

/* Whether the lanes may have gained nothing in a period. */
typedef enum Doubt {
    DOUBT_NONE,   /* Every phase was too small for lanes, or Time Warp can tell that it gains. */
    DOUBT_SLIGHT, /* Phases ran, and they seldom lose much. */
    DOUBT_STRONG  /* The time went on what one lane need not do, such as waiting or merging. */
} Doubt;

/* Whether phases that took `seconds`, of which lane 0 spent `row_seconds` on the log's rows, may
 * have been no quicker than one lane. */
bool tuner_doubts_log(double seconds, double row_seconds, uint32_t lanes);

bool tuner_wants_lanes(const Tuner *tuner);
/* How much work to do before the next call to tuner_record. */
int64_t tuner_period(const Tuner *tuner, uint32_t lanes);
void tuner_record(Tuner *tuner, double work, double seconds, uint32_t lanes, Doubt doubt);

#endif
