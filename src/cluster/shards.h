/* Shares out what is left of a job among the shards of an array. Shards start at different times
 * and must agree on who does what, so this is worked out once, when the array is submitted. */
#ifndef ORRERY_CLUSTER_SHARDS_H
#define ORRERY_CLUSTER_SHARDS_H

#include "job/experiment.h"

/* Divides all the runs into `count` stretches, in which about equally many are not done. `*starts`
 * gets each stretch's first run and then the end of the last, and the caller frees it. It is NULL
 * if no run is done, since equal stretches then serve. */
orr_status shards_divide_rest(const Experiment *experiment, const char *folder, uint64_t count,
                              uint64_t **starts, Error *error);

#endif
