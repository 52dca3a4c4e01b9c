/* Which of a point's replicates count. The runner and the merge both ask here, and the answer
 * depends on the results alone, never on the order in which runs finished. */
#ifndef ORRERY_JOB_STOPPING_H
#define ORRERY_JOB_STOPPING_H

#include "job/experiment.h"
#include "numeric/statistics.h"

/* The state of one point. It starts zeroed. */
typedef struct StoppingState {
    uint64_t seen; /* replicates so far, failed ones included */
    Moments ok;
    bool done; /* the first `seen` replicates count, and any others are surplus */
} StoppingState;

/* The greatest half width that the rule accepts for the mean of these values. */
double stopping_goal(const StoppingRule *until, const Moments *values);

/* Adds replicate number `seen` of a point that is not done, and returns `done`. `results` has one
 * value for each of the model's (only `until.result` is read), or is NULL for a failed run.
 * It serves fixed replicates too. */
bool stopping_add(StoppingState *stopping, const Experiment *experiment, const Value *results);

/* A guess at how many replicates the point will need in all, for scheduling only: above `seen`
 * unless it is done, at least `min` and at most `max`. */
uint64_t stopping_forecast(const StoppingState *stopping, const Experiment *experiment);

#endif
