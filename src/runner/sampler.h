/* Measures what an experiment will cost, by executing some of its runs for a few seconds. It writes
 * nothing. */
#ifndef ORRERY_RUNNER_SAMPLER_H
#define ORRERY_RUNNER_SAMPLER_H

#include "job/experiment.h"

typedef struct Forecast {
    double low, likely, high;
} Forecast;

/* What all the runs will take, as judged from the sample. */
typedef struct CostSample {
    Forecast cpu_seconds;
    Forecast part_bytes, merged_bytes;
    double log_rows, samples; /* of series */
    double share_of_runs;     /* that adaptive replicates are likely to need, or else 1 */
    double longest_seconds;   /* of one task */
    uint64_t runs,
        extrapolated; /* in the sample; of those, the runs that were too long to finish */
    uint64_t stuck;   /* of those again, the runs that were interrupted inside a turn */
} CostSample;

/* Samples for about `seconds`, or longer if the first turns are slow. `backend` is NULL for the
 * interpreter. */
orr_status sample_cost(const Experiment *experiment, const Backend *backend, double seconds,
                       CostSample *sample, Error *error);

#endif
