/* Runs a task in slices, with checkpoints between them, and hands over what it gives. */
#include <inttypes.h>
#include <math.h>

#include "runner/active_task.h"
#include "runner/lanes.h"
#include "store/parts/checkpoint_file.h"

#define FLUSH_SECONDS 1.0

/* The first slice is short, so that an attempt whose time is up already does only a little. */
enum { FIRST_SLICE_EFFORT = 4096 };

/* A run whose turns are too slow for a stop to wait for is checkpointed early, but only as often as
 * takes this share of its time. A checkpoint is reckoned at no less than the second figure. */
#define EARLY_CHECKPOINT_SHARE 0.05
#define LEAST_CHECKPOINT_SECONDS 0.5

static WatchedTask *lock_task(Worker *worker)
{
    pthread_mutex_lock(&worker->slot->lock);
    return &worker->slot->task;
}

static void unlock_task(Worker *worker)
{
    pthread_mutex_unlock(&worker->slot->lock);
}

/* What this attempt has spent on the task. */
static TaskTime task_time(const Worker *worker, const ActiveTask *active)
{
    double wall = worker->now - active->started;
    if (wall < QUICK_TASK_SECONDS)
        return (TaskTime){wall, wall};
    return (TaskTime){wall, fmin(fmax(thread_cpu_seconds() - worker->cpu_clock, 0), wall)};
}

void task_measure(ActiveTask *active)
{
    Partition *partition = active->partition;
    const Counters *counters = &partition_outcome(partition)->counters;
    double effort = (double)counters->steps + (double)counters->messages_delivered;
    double advance = partition_ended(partition) ? 1
                                                : (double)(partition_turn(partition) + 1) /
                                                      (double)(partition_last_turn(partition) + 1);
    active->counts.advance += advance - active->advance;
    active->counts.effort += fmax(effort - active->effort, 0);
    active->advance = advance;
    active->effort = effort;
}

static void task_show_to_watchdog(Worker *worker, const ActiveTask *active)
{
    WatchedTask *watched = lock_task(worker);
    *watched = (WatchedTask){.partition = active->partition,
                             .number = active->range.first,
                             .last_turn = partition_last_turn(active->partition),
                             .started = active->started,
                             .running_since = worker->now,
                             .recorded_at = active->started};
    if (active->range.resume)
        watched_task_recall(watched, worker->config->folder);
    unlock_task(worker);
}

/* Takes the partition from the watchdog, which leaves the rest of the slot's task to the worker. */
static void task_hide_from_watchdog(Worker *worker)
{
    lock_task(worker)->partition = NULL;
    unlock_task(worker);
}

static void task_record_time(Worker *worker, const ActiveTask *active)
{
    watched_task_record(lock_task(worker), worker->config->folder, task_time(worker, active),
                        worker->now);
    unlock_task(worker);
}

/* If this fails, the task's last checkpoint stays as it was. */
static orr_status task_checkpoint(Worker *worker, ActiveTask *active)
{
    orr_status status = task_encoder_checkpoint(worker->encoder, active->partition, worker->error);
    if (status != ORR_OK)
        error_format(worker->error, "run %" PRIu64 " could not be checkpointed: %s",
                     active->task.run, worker->error->text);
    active->has_checkpointed |= status == ORR_OK;
    active->checkpointed_at = clock_seconds();
    active->checkpoint_seconds = active->checkpointed_at - worker->now;
    worker->now = active->checkpointed_at;
    task_record_time(worker, active);
    return status;
}

/* A stop would interrupt a slow turn and fall back on the last checkpoint. So a run with slow turns
 * takes one whenever that is cheap, and before a turn that may pass the time limit. */
static bool checkpoint_is_due(const Worker *worker, const ActiveTask *active, double slice_seconds)
{
    const WorkerConfig *config = worker->config;
    double unsaved = worker->now - active->checkpointed_at;
    if (unsaved >= config->checkpoint_every)
        return true;
    if (slice_seconds < STOP_GRACE_SECONDS / 2)
        return false;
    return worker->now + 2 * slice_seconds >= config->deadline ||
           (config->checkpoint_every < INFINITY &&
            fmax(active->checkpoint_seconds, LEAST_CHECKPOINT_SECONDS) <=
                unsaved * EARLY_CHECKPOINT_SHARE);
}

static void task_between_slices(Worker *worker, ActiveTask *active, double slice_seconds)
{
    work_queue_add_progress(worker->queue, &active->counts);
    active->counts = (ProgressCounts){0};
    if (checkpoint_is_due(worker, active, slice_seconds) &&
        task_checkpoint(worker, active) != ORR_OK)
        work_queue_notice(worker->queue, NOTICE_WARNING, "%s; it goes on", worker->error->text);
    partition_set_backend(active->partition, task_backend(worker, active));
}

/* Lanes need memory of their own, so a task that has run short of it gets none. */
static void task_take_idle_threads(Worker *worker, ActiveTask *active)
{
    const WorkerConfig *config = worker->config;
    uint32_t size = active->is_isolated
                        ? 0
                        : lanes_for_task(config, worker->queue, worker->now - active->started);
    thread_team_resize(&worker->lanes, size);
    partition_set_team(active->partition, size > 0 ? &worker->lanes.team : NULL, config->parallel);
}

/* Between slices the encoder has the whole log, as a checkpoint or the task's end needs. */
static orr_status task_run_slice(Worker *worker, ActiveTask *active, int64_t until, int64_t effort)
{
    task_take_idle_threads(worker, active);
    bool has_lanes = worker->lanes.team.size > 1;
    if (has_lanes)
        log_relay_open(&worker->relay);
    orr_status status = partition_advance(active->partition, until, effort, worker->error);
    orr_status relayed = log_relay_close(&worker->relay, worker->error);
    if (has_lanes)
        active->counts.parallel_seconds += thread_team_take_parallel_seconds(&worker->lanes);
    return relayed == ORR_OK ? status : relayed;
}

/* Runs the task until its partition ends or the worker must stop. */
static orr_status task_run_slices(Worker *worker, ActiveTask *active)
{
    for (int64_t effort = FIRST_SLICE_EFFORT;; effort = INT64_MAX) {
        double before = worker->now;
        int64_t until =
            worker->trunk.is_executing ? worker->config->experiment->branch.at : INT64_MAX;
        TRY(task_run_slice(worker, active, until, effort));
        if (partition_turn(active->partition) == until)
            trunk_leave(&worker->trunk, active->partition);
        worker->now = clock_seconds();
        if (partition_was_interrupted(active->partition))
            return ORR_OK;
        task_measure(active);
        if (partition_ended(active->partition))
            return ORR_OK;
        /* Here a failed checkpoint is an error, or a job could be requeued for ever in vain. */
        if (worker_must_stop(worker))
            return worker->queue->stop == STOP_SAVING ? task_checkpoint(worker, active) : ORR_OK;
        task_between_slices(worker, active, worker->now - before);
    }
}

static orr_status task_run_once(Worker *worker, ActiveTask *active)
{
    bool stopped;
    TRY(task_start(worker, active, &stopped));
    if (stopped)
        return ORR_OK;
    task_show_to_watchdog(worker, active);
    orr_status status = task_run_slices(worker, active);
    task_hide_from_watchdog(worker);
    trunk_leave(&worker->trunk, active->partition);
    return status;
}

/* The delay counts from the task's start, so a long task goes to the writer at once. */
static void task_schedule_flush(Worker *worker, const ActiveTask *active)
{
    WorkerSlot *slot = worker->slot;
    pthread_mutex_lock(&slot->lock);
    slot->flush_at = fmin(slot->flush_at,
                          active->started + fmin(FLUSH_SECONDS, worker->config->checkpoint_every));
    pthread_mutex_unlock(&slot->lock);
}

static orr_status task_finish(Worker *worker, ActiveTask *active)
{
    const Experiment *experiment = worker->config->experiment;
    const Outcome *outcome = partition_outcome(active->partition);
    const WatchedTask *watched = &worker->slot->task;
    TaskTime spent = task_time(worker, active);
    TRY(task_encoder_finish(worker->encoder, outcome,
                            (TaskTime){spent.wall, watched_task_total(watched, spent).cpu},
                            worker->error));
    task_schedule_flush(worker, active);
    if (watched->has_record)
        spent_time_remove(worker->config->folder, active->range.first);
    task_measure(active);
    for (size_t i = 0; i < outcome->warning_count; i++)
        work_queue_notice(worker->queue, NOTICE_WARNING, "run %" PRIu64 ": %s", active->task.run,
                          outcome->warnings[i]);
    if (outcome->failed)
        work_queue_notice(worker->queue, NOTICE_FAILURE, "run %" PRIu64 " failed: %s",
                          active->task.run, outcome->failure);
    active->counts.finished = 1;
    active->counts.failed = outcome->failed;
    active->task_result = (TaskResult){.task = active->range.first, .failed = outcome->failed};
    if (experiment->adaptive && !outcome->failed)
        active->task_result.result = outcome->results[experiment->until.result];
    return ORR_OK;
}

/* A stop has reached the task inside a turn, where it cannot be checkpointed. */
static void task_abandon(Worker *worker, const ActiveTask *active)
{
    if (worker->queue->stop != STOP_SAVING)
        return;
    task_record_time(worker, active);
    work_queue_notice(
        worker->queue, NOTICE_WARNING,
        "run %" PRIu64 " was stopped inside turn %" PRId64
        ", and goes back to its last checkpoint, if it has one; --timeout ends a run that is stuck",
        active->task.run, partition_outcome(active->partition)->turn);
}

static bool ran_out_of_memory(const ActiveTask *active, orr_status status)
{
    return status == ORR_OK ? partition_ran_out_of_memory(active->partition)
                            : status == ORR_NO_MEMORY && active->loads_state;
}

/* The redo starts from the task's last checkpoint, if the writer has stored one by now. The time
 * that went before it does not count towards a timeout. */
static orr_status task_run_with_redo(Worker *worker, ActiveTask *active)
{
    TRY(task_run_once(worker, active));
    while (active->partition && partition_needs_redo(active->partition, &active->options.redo)) {
        active->range.resume |= active->has_checkpointed &&
                                checkpoint_file_exists(worker->config->folder, active->range.first);
        worker->now = active->started = clock_seconds();
        TRY(task_run_once(worker, active));
    }
    return ORR_OK;
}

/* Whether a run fails must not depend on its neighbours. So one that runs out of memory is tried
 * once more with the rank to itself, and only that failure counts. */
orr_status task_run(Worker *worker, ActiveTask *active)
{
    orr_status status = task_run_with_redo(worker, active);
    if (ran_out_of_memory(active, status)) {
        if (active->partition)
            active->options.redo.printed = partition_printed(active->partition);
        task_free_partition(active);
        if (!work_queue_isolate(worker->queue))
            return ORR_OK;
        active->is_isolated = true;
        worker->now = active->started = clock_seconds();
        status = task_run_once(worker, active);
    }
    if (status != ORR_OK || !partition_ended(active->partition))
        return status;
    if (!partition_was_interrupted(active->partition) || worker->slot->task.timed_out)
        return task_finish(worker, active);
    task_abandon(worker, active);
    return ORR_OK;
}
