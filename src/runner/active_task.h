/* What the three files of a worker share. worker.c takes tasks from the queue, task_start.c brings
 * each one's partition to where it is to go on from, and task_run.c runs it from there. */
#ifndef ORRERY_RUNNER_ACTIVE_TASK_H
#define ORRERY_RUNNER_ACTIVE_TASK_H

#include "runner/log_relay.h"
#include "runner/signals.h"
#include "runner/trunk.h"
#include "runner/worker.h"
#include "threads/thread_team.h"

/* Reading the CPU clock is a system call. A task that is quicker than this cannot have waited for
 * long, so its wall time is taken for its CPU time. */
#define QUICK_TASK_SECONDS 1e-4

typedef struct Worker {
    const WorkerConfig *config;
    WorkQueue *queue;
    WorkerSlot *slot;
    uint32_t number;
    TaskEncoder *encoder;
    LogRelay relay; /* to the encoder */
    Value *params;
    TrunkShare trunk;
    ThreadTeam lanes;
    double now;       /* as of the last slice's end */
    double cpu_clock; /* as of the last task's end */
    Error *error;
} Worker;

/* The task that a worker is running. */
typedef struct ActiveTask {
    TaskRange range;
    Task task;
    Run run;
    RunOptions options;
    Partition *partition;
    bool loads_state; /* from a checkpoint or a trunk */
    bool has_checkpointed, is_isolated;
    double started;
    double checkpointed_at, checkpoint_seconds; /* when the last one ended, and what it took */
    double advance, effort;                     /* as last measured */
    ProgressCounts counts;                      /* not yet added to the queue's report */
    TaskResult task_result;
} ActiveTask;

static inline bool worker_must_stop(Worker *worker)
{
    if (signals_caught() || worker->now >= worker->config->deadline)
        work_queue_stop(worker->queue, STOP_SAVING);
    return worker->queue->stop != STOP_NONE;
}

static inline void task_free_partition(ActiveTask *active)
{
    partition_free(active->partition);
    active->partition = NULL;
}

/* A variant whose files change its code is left to the interpreter. */
static inline const Backend *task_backend(const Worker *worker, const ActiveTask *active)
{
    return active->run.variant->shares_code ? worker->queue->backend : NULL;
}

/* Adds the partition's progress since the last call to the task's counts. */
void task_measure(ActiveTask *active);

/* Makes the task's partition, and loads its checkpoint or its trunk if it has one. `stopped` says
 * that a stop came while it waited for its trunk. */
orr_status task_start(Worker *worker, ActiveTask *active, bool *stopped);

/* Starts the task, and runs it until it ends or the worker must stop. The caller frees its
 * partition. */
orr_status task_run(Worker *worker, ActiveTask *active);

#endif
