/* A rank's threads while tasks run: its workers and their one writer, around a desk. */
#ifndef ORRERY_RUNNER_TASK_RUNNER_H
#define ORRERY_RUNNER_TASK_RUNNER_H

#include "runner/worker.h"

typedef struct TaskRunner {
    WorkerConfig config;
    WorkQueue queue;
    Writer *writer;
    ARRAY(pthread_t) workers;
    atomic_uint numbered;
} TaskRunner;

/* Starts `threads` workers, which ring the bell when the desk has urgent news. A failure here is
 * the desk's first fault, like any later one. The pool must not move. */
void task_runner_start(TaskRunner *runner, const WorkerConfig *config, const WriterOrigin *origin,
                       uint32_t threads, Wakeup *wakeup);

/* Waits until every thread has ended and all is sealed. The desk keeps its last news and its
 * status, which no other thread now touches, until work_queue_free. */
void task_runner_finish(TaskRunner *runner, StopMode stop);

#endif
