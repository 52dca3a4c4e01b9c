/* Runs tasks on one rank. It ties together a work queue, the workers that take tasks from it, each
 * a job of the rank's thread pool, the one writer that stores what they produce, and the watchdog.
 */
#ifndef ORRERY_RUNNER_TASK_RUNNER_H
#define ORRERY_RUNNER_TASK_RUNNER_H

#include "runner/watchdog.h"
#include "threads/thread_pool.h"

typedef struct TaskRunner {
    ThreadPool *pool;
    WorkerConfig config;
    WorkQueue queue;
    Writer *writer;
    Watchdog watchdog;
    atomic_uint next_worker_number;
} TaskRunner;

/* Starts that many workers on an idle pool, which must allow a thread for each. `wakeup` is
 * signalled when the queue has an urgent report. A failure to start is kept by the queue, like any
 * later one. The runner must not move afterwards. */
void task_runner_start(TaskRunner *runner, ThreadPool *pool, const WorkerConfig *config,
                       const WriterOrigin *origin, uint32_t workers, Wakeup *wakeup);

/* Waits until every worker has ended and all their output is sealed. The queue keeps its final
 * report and its status, which no other thread now touches, until work_queue_free. */
void task_runner_finish(TaskRunner *runner, StopMode stop);

#endif
