/* What a partition keeps for its measures, besides their samples, sums and tallies. */
#ifndef ORRERY_ENGINE_MEASURES_H
#define ORRERY_ENGINE_MEASURES_H

#include "numeric/statistics.h"

/* The batches of one time average or tally. */
typedef struct BatchMeans {
    Moments means; /* of the batches that have ended */
    double sum,
        weight; /* the measure's totals at the end of the last; a weight is turns or values */
} BatchMeans;

typedef struct Measures {
    double
        *last_levels; /* by series: for an increase, what its expression gave at the last sample */
    BatchMeans *batches; /* the time averages', then the tallies' */
    int64_t batches_ended;
    int64_t batch_end; /* the last turn of the present batch, or TURN_FOREVER */
} Measures;

#endif
