/* Decides which tasks of an adaptive job to run next.
 *
 * A point's results arrive in any order, but are passed to the stopping rule strictly in order
 * of replicate. So timing decides only how many surplus runs are made, and never which runs
 * count. The memory used grows with the points under way, and not with the size of the job. */
#ifndef ORRERY_CLUSTER_REPLICATES_H
#define ORRERY_CLUSTER_REPLICATES_H

#include "job/experiment.h"
#include "runner/rank_report.h"

typedef struct Replicates Replicates;

/* `runs` must consist of whole points. Where possible, enough tasks are issued to keep `threads`
 * busy. */
orr_status replicates_new(const Experiment *experiment, RunRange runs, uint64_t threads,
                          Replicates **replicates, Error *error);
/* Accepts NULL. */
void replicates_free(Replicates *replicates);

/* Issues up to `max_tasks` new tasks. The range is empty if what to run next depends on results
 * that have not yet arrived. */
orr_status replicates_next(Replicates *replicates, uint64_t max_tasks, TaskRange *tasks,
                           Error *error);

/* Call this once for each task that was issued. */
orr_status replicates_add_result(Replicates *replicates, const TaskResult *task_result,
                                 Error *error);

/* Returns whether the stopping rule has ended every point. */
bool replicates_settled(const Replicates *replicates);

/* Estimates how many tasks are still to be issued. */
double replicates_left(const Replicates *replicates);

#endif
