/* What a worker shares with the rank's watchdog. */
#ifndef ORRERY_RUNNER_WORKER_SLOT_H
#define ORRERY_RUNNER_WORKER_SLOT_H

#include <pthread.h>

#include "store/parts/task_encoder.h"

/* After a stop, a run has this long to close its turn before it is interrupted. */
#define STOP_GRACE_SECONDS 1.0

/* The task that a worker holds. Its times are on clock_seconds. */
typedef struct WatchedTask {
    Partition *partition; /* NULL while the worker has none */
    uint64_t number;
    int64_t last_turn;
    double started;
    double running_since; /* when its checkpoint, if any, was loaded */
    bool timed_out;

    TaskTime earlier; /* what earlier attempts spent on it, once `recalled` */
    bool recalled;
    bool has_record;    /* the folder has a record of its time */
    double recorded_at; /* or when it started */
} WatchedTask;

typedef struct WorkerSlot {
    pthread_mutex_t lock; /* guards the rest */
    TaskEncoder *encoder;
    double flush_at; /* INFINITY while the encoder holds no finished task */
    WatchedTask task;
} WorkerSlot;

/* Reads the time of the task's earlier attempts from the folder, unless that has been done. */
void watched_task_recall(WatchedTask *task, const char *folder);
/* Records that time in the folder, with what this attempt has spent. */
void watched_task_record(WatchedTask *task, const char *folder, TaskTime spent, double now);
TaskTime watched_task_total(const WatchedTask *task, TaskTime spent);

#endif
