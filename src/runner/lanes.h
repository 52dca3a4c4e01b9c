/* How a rank's threads are divided between tasks, and the lanes of each task.
 *
 * Tasks side by side lose nothing to barriers, so they come first. Only threads that have no task
 * become lanes, in equal shares for the tasks that are running. A forced method turns that round:
 * the rank runs one task at a time, on all its threads. */
#ifndef ORRERY_RUNNER_LANES_H
#define ORRERY_RUNNER_LANES_H

#include "runner/worker.h"

uint32_t lanes_count_workers(const WorkerConfig *config);

/* The size of the team for a task that has been running for so long, or 0 for no team. */
uint32_t lanes_for_task(const WorkerConfig *config, WorkQueue *queue, double seconds);

#endif
