#include "runner/worker.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "runner/signals.h"

#define SLICE_SECONDS 0.01
#define FLUSH_SECONDS 1.0
enum { FIRST_SLICE_EFFORT = 4096, MAX_SLICE_EFFORT = 1 << 26 };

typedef struct Worker {
    const WorkerConfig *config;
    WorkQueue *queue;
    uint32_t number;
    TaskEncoder *encoder;
    Value *params;
    double now;      /* as of the last slice's end */
    double flush_at; /* INFINITY while the encoder holds no finished task */
    Error *error;
} Worker;

/* The task that a worker is running. */
typedef struct ActiveTask {
    TaskRange range;
    Task task;
    RunOptions options;
    Partition *partition;
    const Backend *backend_tried; /* the last back end that it tried to switch to */
    double started, checkpoint_at;
    double advance, effort; /* as last measured */
    ProgressCounts counts;  /* not yet added to the queue's report */
    TaskResult task_result;
} ActiveTask;

static bool worker_must_stop(Worker *worker)
{
    if (signals_caught() || worker->now >= worker->config->deadline)
        work_queue_stop(worker->queue, STOP_SAVING);
    return worker->queue->stop != STOP_NONE;
}

static orr_status worker_flush(Worker *worker)
{
    worker->flush_at = INFINITY;
    return task_encoder_flush(worker->encoder, worker->error);
}

static orr_status worker_flush_if_due(Worker *worker)
{
    return worker->now >= worker->flush_at ? worker_flush(worker) : ORR_OK;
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

static orr_status task_new_partition(Worker *worker, ActiveTask *active)
{
    if (active->partition)
        partition_free(active->partition);
    active->partition = NULL;
    active->options.print = worker->config->print;
    active->backend_tried = active->options.backend = worker->queue->backend;
    return partition_new(worker->config->experiment->model, active->task.partition,
                         &active->options, &active->partition, worker->error);
}

static orr_status task_begin(Worker *worker, ActiveTask *active)
{
    active->options.sink = task_encoder_begin(worker->encoder, active->range.first);
    active->checkpoint_at = worker->now + worker->config->checkpoint_every;
    return task_new_partition(worker, active);
}

static orr_status task_resume(Worker *worker, ActiveTask *active)
{
    orr_status status = task_encoder_resume(worker->encoder, active->partition, worker->error);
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

/* The switch goes through a checkpoint in memory, which either back end can load. If there is no
 * memory for one, the task stays on its present back end. */
static orr_status task_switch_backend(Worker *worker, ActiveTask *active)
{
    Buffer saved = {0};
    active->backend_tried = worker->queue->backend;
    orr_status status = ORR_OK;
    if (partition_save(active->partition, &saved, worker->error) == ORR_OK) {
        Reader reader = {.next = saved.bytes, .left = saved.size};
        status = task_new_partition(worker, active);
        if (status == ORR_OK)
            status = partition_load(active->partition, &reader, worker->error);
    }
    buffer_free(&saved);
    return status;
}

static orr_status task_checkpoint(Worker *worker, ActiveTask *active)
{
    TRY(task_encoder_checkpoint(worker->encoder, active->partition, worker->error));
    worker->now = clock_seconds();
    active->checkpoint_at = worker->now + worker->config->checkpoint_every;
    return ORR_OK;
}

static orr_status task_between_slices(Worker *worker, ActiveTask *active)
{
    work_queue_add_progress(worker->queue, &active->counts);
    active->counts = (ProgressCounts){0};
    if (worker->now >= active->checkpoint_at)
        TRY(task_checkpoint(worker, active));
    TRY(worker_flush_if_due(worker));
    return active->backend_tried == worker->queue->backend ? ORR_OK
                                                           : task_switch_backend(worker, active);
}

/* A step may take nanoseconds or milliseconds, so the effort in a slice is found by trial. */
static int64_t next_effort(int64_t effort, double seconds)
{
    if (seconds < SLICE_SECONDS / 2 && effort < MAX_SLICE_EFFORT)
        return effort * 2;
    return seconds > SLICE_SECONDS * 2 ? (effort + 1) / 2 : effort;
}

/* Runs the task until its partition ends or the worker must stop. */
static orr_status task_run(Worker *worker, ActiveTask *active)
{
    TRY(task_begin(worker, active));
    if (active->range.resume)
        TRY(task_resume(worker, active));
    for (int64_t effort = FIRST_SLICE_EFFORT;;) {
        double before = worker->now;
        TRY(partition_advance(active->partition, INT64_MAX, effort, worker->error));
        worker->now = clock_seconds();
        task_measure(active);
        if (partition_ended(active->partition))
            return ORR_OK;
        if (worker_must_stop(worker))
            return worker->queue->stop == STOP_SAVING ? task_checkpoint(worker, active) : ORR_OK;
        effort = next_effort(effort, worker->now - before);
        TRY(task_between_slices(worker, active));
    }
}

static orr_status task_finish(Worker *worker, ActiveTask *active)
{
    const Experiment *experiment = worker->config->experiment;
    const Outcome *outcome = partition_outcome(active->partition);
    TRY(task_encoder_finish(worker->encoder, outcome, worker->now - active->started,
                            worker->error));
    /* The delay counts from the task's start. So a long task is flushed at once, and does not
     * wait for the next task's first slice, which may be slow. */
    double flush_after = fmin(FLUSH_SECONDS, worker->config->checkpoint_every);
    worker->flush_at = fmin(worker->flush_at, active->started + flush_after);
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

/* Whether a run fails must not depend on its neighbours. So one that runs out of memory is tried
 * once more with the rank to itself, and only that failure counts. */
static orr_status task_run_with_retry(Worker *worker, ActiveTask *active)
{
    orr_status status = task_run(worker, active);
    if (status == ORR_OK && partition_ran_out_of_memory(active->partition)) {
        partition_free(active->partition);
        active->partition = NULL;
        if (!work_queue_isolate(worker->queue))
            return ORR_OK;
        status = task_run(worker, active);
    }
    return status == ORR_OK && partition_ended(active->partition) ? task_finish(worker, active)
                                                                  : status;
}

static orr_status worker_run_task(Worker *worker, TaskRange range)
{
    const Experiment *experiment = worker->config->experiment;
    assert(range.end == range.first + 1 && range.end <= experiment->task_count);
    Task task = experiment_task(experiment, range.first);
    ActiveTask active = {
        .range = range,
        .task = task,
        .options = {.seed = experiment_run(experiment, task.run, worker->params).seed,
                    .params = worker->params,
                    .log = experiment->log,
                    .metrics = experiment->metrics},
        .started = worker->now};
    orr_status status = task_run_with_retry(worker, &active);
    if (active.partition)
        partition_free(active.partition);
    bool has_result = experiment->adaptive && active.counts.finished;
    work_queue_release(worker->queue, &active.counts, has_result ? &active.task_result : NULL,
                       worker->now - active.started);
    return status;
}

static orr_status worker_loop(Worker *worker)
{
    for (;;) {
        TaskRange task;
        bool taken = work_queue_take(worker->queue, worker->number, worker->flush_at, &task);
        worker->now = clock_seconds();
        if (taken)
            TRY(worker_run_task(worker, task));
        if (taken ? worker_must_stop(worker) : worker->queue->stop != STOP_NONE)
            return worker_flush(worker);
        TRY(worker_flush_if_due(worker));
    }
}

orr_status worker_run(const WorkerConfig *config, WorkQueue *queue, Writer *writer, uint32_t number,
                      Error *error)
{
    Worker worker = {
        .config = config, .queue = queue, .number = number, .flush_at = INFINITY, .error = error};
    worker.params = calloc(config->experiment->model->param_count + 1, sizeof(Value));
    if (!worker.params)
        return error_no_memory(error);
    orr_status status = task_encoder_new(config->experiment, config->folder, writer_submit, writer,
                                         &worker.encoder, error);
    if (status == ORR_OK) {
        status = worker_loop(&worker);
        task_encoder_free(worker.encoder);
    }
    free(worker.params);
    return status;
}
