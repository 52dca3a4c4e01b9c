#include "runner/worker.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "runner/lanes.h"
#include "runner/signals.h"
#include "runner/trunk.h"
#include "store/parts/checkpoint_file.h"
#include "store/parts/trunk_file.h"
#include "threads/thread_team.h"

#define FLUSH_SECONDS 1.0

/* The first slice is short, so that an attempt whose time is up already does only a little. */
enum { FIRST_SLICE_EFFORT = 4096 };

/* Reading the CPU clock is a system call. A task that is quicker than this cannot have waited for
 * long, so its wall time is taken for its CPU time. */
#define QUICK_TASK_SECONDS 1e-4

/* A run whose turns are too slow for a stop to wait for is checkpointed early, but only as often as
 * takes this share of its time. A checkpoint is reckoned at no less than the second figure. */
#define EARLY_CHECKPOINT_SHARE 0.05
#define LEAST_CHECKPOINT_SECONDS 0.5

typedef struct Worker {
    const WorkerConfig *config;
    WorkQueue *queue;
    WorkerSlot *slot;
    uint32_t number;
    TaskEncoder *encoder;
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

static bool worker_must_stop(Worker *worker)
{
    if (signals_caught() || worker->now >= worker->config->deadline)
        work_queue_stop(worker->queue, STOP_SAVING);
    return worker->queue->stop != STOP_NONE;
}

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

static void task_measure(ActiveTask *active)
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

static void task_free_partition(ActiveTask *active)
{
    partition_free(active->partition);
    active->partition = NULL;
}

/* A variant whose files change its code is left to the interpreter. */
static const Backend *task_backend(const Worker *worker, const ActiveTask *active)
{
    return active->run.variant->shares_code ? worker->queue->backend : NULL;
}

static orr_status task_begin(Worker *worker, ActiveTask *active)
{
    task_free_partition(active);
    active->options.sink = task_encoder_begin(worker->encoder, active->range.first);
    active->options.backend = task_backend(worker, active);
    active->options.print = worker->config->print;
    active->checkpointed_at = worker->now;
    return experiment_start_partition(worker->config->experiment, active->run,
                                      active->task.partition, active->options, &active->partition,
                                      worker->error);
}

static orr_status task_resume(Worker *worker, ActiveTask *active)
{
    active->loads_state = true;
    orr_status status = task_encoder_resume(worker->encoder, active->partition, worker->error);
    worker->now = clock_seconds();
    if (status == ORR_DAMAGED) {
        work_queue_notice(worker->queue, NOTICE_WARNING, "run %" PRIu64 " starts again: %s",
                          active->task.run, worker->error->text);
        active->range.resume = false;
        return task_begin(worker, active);
    }
    if (status == ORR_OK) {
        task_measure(active);
        active->counts.inherited = active->counts.advance;
        active->counts.effort = 0;
    }
    return status;
}

/* Loads the state at the end of a branch's trunk, unless this task is to execute the trunk. The
 * time that it waits for another worker to do so is not the task's own. */
static orr_status task_join_trunk(Worker *worker, ActiveTask *active, bool *stopped)
{
    const WorkerConfig *config = worker->config;
    TrunkStep step = trunk_join(&worker->trunk, active->range.first, active->partition);
    if (!active->range.resume)
        worker->now = active->started = active->checkpointed_at = clock_seconds();
    *stopped = step == TRUNK_STOP;
    /* Otherwise the first slice would end where it starts, and a short attempt make no progress. */
    if (partition_turn(active->partition) == config->experiment->branch.at)
        trunk_leave(&worker->trunk, active->partition);
    if (step != TRUNK_LOAD)
        return ORR_OK;
    active->loads_state = true;
    orr_status status = trunk_file_read(config->experiment, config->folder, worker->trunk.task,
                                        active->partition, worker->error);
    if (status == ORR_DAMAGED) {
        work_queue_notice(worker->queue, NOTICE_WARNING,
                          "run %" PRIu64 " executes its trunk again: %s", active->task.run,
                          worker->error->text);
        return task_begin(worker, active);
    }
    if (status == ORR_OK) {
        task_measure(active);
        active->counts.effort = 0;
    }
    return status;
}

static bool task_is_in_trunk(const Worker *worker, const ActiveTask *active)
{
    const Branching *branch = &worker->config->experiment->branch;
    return branch->is_on && partition_turn(active->partition) <= branch->at &&
           !partition_ended(active->partition);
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

/* Runs the task until its partition ends or the worker must stop. */
static orr_status task_run_slices(Worker *worker, ActiveTask *active)
{
    for (int64_t effort = FIRST_SLICE_EFFORT;; effort = INT64_MAX) {
        double before = worker->now;
        int64_t until =
            worker->trunk.is_executing ? worker->config->experiment->branch.at : INT64_MAX;
        task_take_idle_threads(worker, active);
        TRY(partition_advance(active->partition, until, effort, worker->error));
        if (worker->lanes.team.size > 1)
            active->counts.parallel_seconds += thread_team_take_parallel_seconds(&worker->lanes);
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

static orr_status task_run(Worker *worker, ActiveTask *active)
{
    TRY(task_begin(worker, active));
    if (active->range.resume)
        TRY(task_resume(worker, active));
    bool stopped = false;
    if (task_is_in_trunk(worker, active))
        TRY(task_join_trunk(worker, active, &stopped));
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
    TRY(task_run(worker, active));
    while (active->partition && partition_needs_redo(active->partition, &active->options.redo)) {
        active->range.resume |= active->has_checkpointed &&
                                checkpoint_file_exists(worker->config->folder, active->range.first);
        worker->now = active->started = clock_seconds();
        TRY(task_run(worker, active));
    }
    return ORR_OK;
}

/* Whether a run fails must not depend on its neighbours. So one that runs out of memory is tried
 * once more with the rank to itself, and only that failure counts. */
static orr_status task_run_with_retry(Worker *worker, ActiveTask *active)
{
    orr_status status = task_run_with_redo(worker, active);
    if (ran_out_of_memory(active, status)) {
        task_free_partition(active);
        if (!work_queue_isolate(worker->queue))
            return ORR_OK;
        active->is_isolated = true;
        worker->now = active->started = clock_seconds();
        status = task_run(worker, active);
    }
    if (status != ORR_OK || !partition_ended(active->partition))
        return status;
    if (!partition_was_interrupted(active->partition) || worker->slot->task.timed_out)
        return task_finish(worker, active);
    task_abandon(worker, active);
    return ORR_OK;
}

static orr_status worker_run_task(Worker *worker, TaskRange range)
{
    const Experiment *experiment = worker->config->experiment;
    assert(range.end == range.first + 1 && range.end <= experiment->task_count);
    Task task = experiment_task(experiment, range.first);
    Run run = experiment_run(experiment, task.run, worker->params);
    TRY(experiment_expect_run(experiment, run, worker->params, worker->error));
    ActiveTask active = {.range = range,
                         .task = task,
                         .run = run,
                         .options = {.params = worker->params,
                                     .log = experiment->log,
                                     .metrics = experiment->metrics},
                         .started = worker->now};
    orr_status status = task_run_with_retry(worker, &active);
    task_free_partition(&active);
    double seconds = worker->now - active.started;
    worker->cpu_clock =
        seconds < QUICK_TASK_SECONDS ? worker->cpu_clock + seconds : thread_cpu_seconds();
    bool has_result = experiment->adaptive && active.counts.finished;
    work_queue_release(worker->queue, &active.counts, has_result ? &active.task_result : NULL,
                       seconds);
    return status;
}

static orr_status worker_loop(Worker *worker)
{
    for (TaskRange task; work_queue_take(worker->queue, worker->number, INFINITY, &task);) {
        worker->now = clock_seconds();
        TRY(worker_run_task(worker, task));
        if (worker_must_stop(worker))
            break;
    }
    return ORR_OK;
}

static void share_encoder(WorkerSlot *slot, TaskEncoder *encoder)
{
    pthread_mutex_lock(&slot->lock);
    slot->encoder = encoder;
    slot->flush_at = INFINITY;
    pthread_mutex_unlock(&slot->lock);
}

/* Even after a failure, the tasks that have finished go to the writer. */
static orr_status run_and_flush(Worker *worker)
{
    Error later;
    share_encoder(worker->slot, worker->encoder);
    orr_status status = worker_loop(worker);
    thread_team_resize(&worker->lanes, 0);
    share_encoder(worker->slot, NULL);
    orr_status flushed =
        task_encoder_flush(worker->encoder, status == ORR_OK ? worker->error : &later);
    return status == ORR_OK ? flushed : status;
}

orr_status worker_run(const WorkerConfig *config, WorkQueue *queue, Writer *writer,
                      WorkerSlot *slot, uint32_t number, Error *error)
{
    Worker worker = {.config = config,
                     .queue = queue,
                     .trunk = {.config = config, .queue = queue},
                     .slot = slot,
                     .number = number,
                     .cpu_clock = thread_cpu_seconds(),
                     .error = error};
    worker.params = calloc(config->experiment->model->param_count + 1, sizeof(Value));
    if (!worker.params)
        return error_no_memory(error);
    orr_status status = task_encoder_new(config->experiment, config->folder, writer_submit, writer,
                                         &worker.encoder, error);
    if (status == ORR_OK) {
        status = run_and_flush(&worker);
        task_encoder_free(worker.encoder);
    }
    free(worker.params);
    return status;
}
