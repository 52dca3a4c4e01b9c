/* A job's `compare`, which names a value of some grid axes as the baseline. Every other point is
 * compared with the one that has those values, and is otherwise the same. */
#ifndef ORRERY_JOB_COMPARE_H
#define ORRERY_JOB_COMPARE_H

#include "input/document.h"
#include "job/experiment.h"

/* The column that comparison.csv has beside those of summary.csv. */
#define BASELINE_COLUMN "baseline_point"

/* Call it once the design is whole and filtered. `job` is the root of the job's file. */
orr_status compare_read(Experiment *experiment, const YamlNode *job, Error *error);

/* The point that this one is compared with. A baseline is its own. */
uint64_t experiment_baseline(const Experiment *experiment, uint64_t point);

#endif
