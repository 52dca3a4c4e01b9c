/* Decides which tasks of an adaptive job to run next.
 *
 * A point's verdicts arrive in any order, and are passed to the stopping rule strictly in order of
 * replicate. Timing decides only how many surplus runs are made, never which runs count. Memory
 * follows the points under way, not the job's size. */
#ifndef ORRERY_CLUSTER_REPLICATES_H
#define ORRERY_CLUSTER_REPLICATES_H

#include "job/experiment.h"
#include "runner/rank_report.h"

typedef struct Replicates Replicates;

/* `runs` are whole points. There will be enough tasks under way for `threads`, where possible. */
orr_status replicates_new(const Experiment *experiment, RunRange runs, uint64_t threads,
                          Replicates **replicates, Error *error);
/* Accepts NULL. */
void replicates_free(Replicates *replicates);

/* Up to `max_tasks` tasks that have not been given before; none if all depends on verdicts to come.
 */
orr_status replicates_next(Replicates *replicates, uint64_t max_tasks, TaskRange *tasks,
                           Error *error);

/* Once for each task given. */
orr_status replicates_add_result(Replicates *replicates, const TaskResult *task_result,
                                 Error *error);

bool replicates_settled(const Replicates *replicates);

/* A guess at how many tasks are still to be given. */
double replicates_left(const Replicates *replicates);

#endif
