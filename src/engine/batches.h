/* Batch means. The values of one long run depend on each other, but the means of long stretches of
 * it hardly do, so their spread gives an interval for the run's mean.
 *
 * A batch's mean comes from the measure's totals at its two ends. So recording a value costs no
 * more with batches, and gives the same bits. */
#ifndef ORRERY_ENGINE_BATCHES_H
#define ORRERY_ENGINE_BATCHES_H

#include "engine/partition.h"

enum { MAX_BATCHES = 1000000 };

static inline int64_t first_averaged_turn(const Partition *part)
{
    return part->first_recorded > 0 ? part->first_recorded : 1;
}

/* The sum of a time average over the turns before `end`, if its present value holds until then. */
static inline double time_average_sum(const Partition *part, const TimeAverage *average,
                                      int64_t end)
{
    int64_t first = first_averaged_turn(part);
    int64_t turns = end - (average->since > first ? average->since : first);
    return turns > 0 ? average->sum + average->value * (double)turns : average->sum;
}

/* Adds the value held so far, for the turns before `end`. */
static inline void time_average_accumulate(const Partition *part, TimeAverage *average, int64_t end)
{
    average->sum = time_average_sum(part, average, end);
    average->since = end;
}

/* False when memory runs out. */
bool batches_init(Partition *part);
/* Ends the batches whose last turn is `turn` or before it. No later turn may have had work. */
void batches_end_until(Partition *part, int64_t turn);
/* Half the width of the 95% interval; NaN of fewer than two means. */
double batches_half_width(const BatchMeans *batches);

void batches_save(const Partition *part, Buffer *buffer);
void batches_load(Partition *part, Reader *reader);

#endif
