/* All that a rank's threads share. The main thread lays tasks on the desk and collects news from
 * it; workers take the tasks and leave the news.
 *
 * The desk keeps about a tenth of a second's work in hand, judged by how long recent tasks took.
 * So short tasks come in large batches and never wait for the coordinator, while long ones come
 * only when a thread is free and never wait here when another rank could run them. */
#ifndef ORRERY_RUNNER_WORK_QUEUE_H
#define ORRERY_RUNNER_WORK_QUEUE_H

#include <stdatomic.h>

#include "engine/engine.h"
#include "runner/backlog.h"
#include "runner/monitor.h"

typedef enum StopMode {
    STOP_NONE,
    STOP_SAVING,    /* tasks under way are checkpointed */
    STOP_DISCARDING /* they are surplus */
} StopMode;

typedef struct WorkQueue {
    _Atomic(StopMode) stop;
    _Atomic(const Backend *) backend; /* tasks move to it at their next pause */

    Wakeup *wakeup;
    uint32_t threads;
    Monitor monitor; /* guards the rest */
    Backlog backlog;
    uint64_t last_batch; /* tasks */
    double last_batch_at, task_seconds;
    bool request_pending;
    uint32_t busy,
        awaiting_isolation; /* workers that hold a task, and those of them that wait to be alone */
    bool isolated;          /* one is running alone */
    RankReport report;
    bool urgent;
    uint32_t notices[NOTICE_KINDS];
    orr_status status; /* the first fault */
    Error error;
} WorkQueue;

/* It begins as if it had asked for a task for each thread. False when memory runs out; free
 * it either way. */
bool work_queue_init(WorkQueue *queue, uint32_t threads, Wakeup *wakeup);
void work_queue_free(WorkQueue *queue);

/* For the main thread. */

void work_queue_add(WorkQueue *queue, const TaskRange *ranges, size_t count);
/* Moves the news to the caller, unless there is nothing urgent in it and `force` is false. */
bool work_queue_collect_report(WorkQueue *queue, bool force, RankReport *report);

/* For any thread. */

void work_queue_stop(WorkQueue *queue, StopMode stop);
/* Keeps the first fault, and stops. */
void work_queue_fail(WorkQueue *queue, orr_status status, const Error *error);
void work_queue_add_progress(WorkQueue *queue, const ProgressCounts *counts);
void work_queue_notice(WorkQueue *queue, NoticeKind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* For workers. */

/* Gives a range of one task. False if none came before `until`, or the desk has stopped. */
bool work_queue_take(WorkQueue *queue, uint32_t worker, double until, TaskRange *task);
/* Waits until no other task is running, and keeps it so until work_queue_release. False on a stop.
 */
bool work_queue_isolate(WorkQueue *queue);
/* After each work_queue_take that gave a task, however it ended. `task_result` may be NULL. */
void work_queue_release(WorkQueue *queue, const ProgressCounts *counts,
                        const TaskResult *task_result, double seconds);

#endif
