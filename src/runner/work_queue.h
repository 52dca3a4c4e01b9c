/* The state that a rank's threads share while tasks run. The main thread adds the tasks that the
 * coordinator sends, and collects reports for it. Workers take the tasks, and add to the next
 * report.
 *
 * The queue prefetches about a tenth of a second's work, judged by how long recent tasks took.
 * So short tasks come in large batches, and workers never wait for the coordinator. Long tasks
 * come only when a worker is free, and never wait here while another rank could run them. */
#ifndef ORRERY_RUNNER_WORK_QUEUE_H
#define ORRERY_RUNNER_WORK_QUEUE_H

#include <stdatomic.h>

#include "engine/engine.h"
#include "runner/backlog.h"
#include "threads/monitor.h"

typedef enum StopMode {
    STOP_NONE,      /* still running */
    STOP_SAVING,    /* tasks under way are checkpointed */
    STOP_DISCARDING /* tasks under way are no longer needed */
} StopMode;

_Static_assert(STOP_NONE == 0, "a queue starts out zeroed, and running");

typedef struct WorkQueue {
    _Atomic(StopMode) stop;
    _Atomic(const Backend *) backend; /* running tasks switch to it between slices */

    Wakeup *wakeup;
    uint32_t threads;
    Monitor monitor; /* guards the rest */
    Backlog backlog;
    uint64_t last_batch;         /* how many tasks it held */
    double last_batch_at;        /* when it arrived */
    double task_seconds;         /* a moving average; 0 until a task has ended */
    bool request_pending;        /* tasks have been asked for, and no batch has answered yet */
    uint32_t busy;               /* workers that hold a task */
    uint32_t awaiting_isolation; /* those of them that wait to run alone */
    bool isolated;               /* a worker is running alone */
    RankReport report;
    bool urgent;                    /* the report should go at once */
    uint32_t notices[NOTICE_KINDS]; /* how many have been reported */
    orr_status status;              /* of the first failure */
    Error error;
} WorkQueue;

/* A new queue acts as if it had already asked for one task a thread, and the coordinator assumes
 * the same. Returns false when memory runs out. Free the queue either way. */
bool work_queue_init(WorkQueue *queue, uint32_t threads, Wakeup *wakeup);
void work_queue_free(WorkQueue *queue);

/* For the main thread. */

/* Adds the batch that answers the pending request. */
void work_queue_add(WorkQueue *queue, const TaskRange *ranges, size_t count);
/* Moves the report to the caller and returns true, if the report is urgent or `force` is set. */
bool work_queue_collect_report(WorkQueue *queue, bool force, RankReport *report);

/* For any thread. */

/* Tells the workers to stop. Only the first call has any effect. */
void work_queue_stop(WorkQueue *queue, StopMode stop);
/* Keeps the error if it is the first, and stops with STOP_SAVING. */
void work_queue_fail(WorkQueue *queue, orr_status status, const Error *error);
void work_queue_add_progress(WorkQueue *queue, const ProgressCounts *counts);
void work_queue_notice(WorkQueue *queue, NoticeKind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* For workers. */

/* Takes one task, as a range of one. Returns false if none came before the time `until`, or if
 * the queue has stopped. */
bool work_queue_take(WorkQueue *queue, uint32_t worker, double until, TaskRange *task);
/* How many tasks are running on the rank, or waiting there. */
uint64_t work_queue_count_tasks(WorkQueue *queue);
/* Waits until no other task is running, and lets none start until work_queue_release. Returns
 * false if the queue stops first. */
bool work_queue_isolate(WorkQueue *queue);
/* Call this once for each task taken, however it ended. `task_result` may be NULL. */
void work_queue_release(WorkQueue *queue, const ProgressCounts *counts,
                        const TaskResult *task_result, double seconds);

#endif
