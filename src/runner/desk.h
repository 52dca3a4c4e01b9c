/* All that a rank's threads share. The main thread lays tasks on the desk and collects news from
 * it; workers take the tasks and leave the news.
 *
 * The desk keeps about a tenth of a second's work in hand, judged by how long recent tasks took.
 * So short tasks come in large batches and never wait for the coordinator, while long ones come
 * only when a thread is free and never wait here when another rank could run them. */
#ifndef ORRERY_RUNNER_DESK_H
#define ORRERY_RUNNER_DESK_H

#include <stdatomic.h>

#include "engine/engine.h"
#include "runner/backlog.h"
#include "runner/monitor.h"

typedef enum Stop {
    STOP_NOT,
    STOP_SAVING,    /* tasks under way are checkpointed */
    STOP_DISCARDING /* they are surplus */
} Stop;

typedef struct Desk {
    _Atomic(Stop) stop;
    _Atomic(const Backend *) backend; /* tasks move to it at their next pause */

    Bell *bell;
    uint32_t threads;
    Monitor monitor; /* guards the rest */
    Backlog backlog;
    uint64_t last_batch; /* tasks */
    double dealt_at, task_seconds;
    bool asking;
    uint32_t busy, aside; /* workers that hold a task, and those of them that wait to be alone */
    bool isolated;        /* one is running alone */
    News news;
    bool urgent;
    uint32_t notices[NOTICE_KINDS];
    orr_status status; /* the first fault */
    Error error;
} Desk;

/* It begins as if it had asked for a task for each thread. False when memory runs out; free
 * it either way. */
bool desk_init(Desk *desk, uint32_t threads, Bell *bell);
void desk_free(Desk *desk);

/* For the main thread. */

void desk_deal(Desk *desk, const TaskRange *ranges, size_t count);
/* Moves the news to the caller, unless there is nothing urgent in it and `anyway` is false. */
bool desk_collect(Desk *desk, bool anyway, News *news);

/* For any thread. */

void desk_stop(Desk *desk, Stop stop);
/* Keeps the first fault, and stops. */
void desk_fail(Desk *desk, orr_status status, const Error *error);
void desk_post(Desk *desk, const Figures *figures);
void desk_notice(Desk *desk, NoticeKind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* For workers. */

/* Gives a range of one task. False if none came before `until`, or the desk has stopped. */
bool desk_take(Desk *desk, uint32_t worker, double until, TaskRange *task);
/* Waits until no other task is running, and keeps it so until desk_release. False on a stop. */
bool desk_isolate(Desk *desk);
/* After each desk_take that gave a task, however it ended. `verdict` may be NULL. */
void desk_release(Desk *desk, const Figures *figures, const Verdict *verdict, double seconds);

#endif
