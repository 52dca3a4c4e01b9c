/* A job's `branch`. Each run that the job would have had is a trunk, and the experiment's runs are
 * its branches: a number of futures in each arm.
 *
 * The arms are the design's last factors, so a point is a trunk's point and an arm. A point's runs
 * go by trunk, and then by future. A trunk has no number of its own, and goes by that of its first
 * branch, which alone logs the trunk's rows. */
#ifndef ORRERY_JOB_BRANCH_H
#define ORRERY_JOB_BRANCH_H

#include "input/document.h"
#include "job/experiment.h"

/* The column that results.csv gains. */
#define FUTURE_COLUMN "future"

/* Refuses params that cannot be branched. Call it before the design is filtered. */
orr_status branch_check_grid(const Experiment *experiment, const YamlNode *job, Error *error);

/* Adds the arms and the futures to an experiment whose other params are all set, and whose design
 * is filtered. `job` is the root of the job's file. */
orr_status branch_read(Experiment *experiment, const YamlNode *job, Error *error);

/* Refuses a point whose trunk could not run, or could not branch with these params. */
orr_status branch_check(const Experiment *experiment, const Model *model, const Value *params,
                        Error *error);

/* The first run with the same trunk as this one. A run that is no branch is its own. */
uint64_t experiment_first_branch(const Experiment *experiment, uint64_t run);
/* The next run after this one that is the first of its trunk, or the count of runs. */
uint64_t experiment_next_trunk(const Experiment *experiment, uint64_t run);

#endif
