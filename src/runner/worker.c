#include "runner/worker.h"

#include <inttypes.h>
#include <math.h>

#include "runner/signals.h"

#define SLICE_SECONDS 0.01
#define FLUSH_SECONDS 1.0
enum { FIRST_SLICE_EFFORT = 4096, MOST_SLICE_EFFORT = 1 << 26 };

typedef struct Worker {
    const Orders *orders;
    Desk *desk;
    uint32_t number;
    Packer *packer;
    Value *params;
    double now;      /* as of the last slice's end */
    double flush_at; /* INFINITY while nothing is packed */
    Error *error;
} Worker;

/* The task in hand. */
typedef struct Duty {
    TaskRange range;
    Task task;
    RunOptions options;
    Partition *partition;
    const Backend *offered; /* the last that it tried to move to */
    double started, checkpoint_at;
    double advance, effort; /* as last measured */
    Figures figures;        /* not yet posted */
    Verdict verdict;
} Duty;

static bool worker_must_stop(Worker *worker)
{
    if (signals_caught() || worker->now >= worker->orders->deadline)
        desk_stop(worker->desk, STOP_SAVING);
    return worker->desk->stop != STOP_NOT;
}

static orr_status worker_flush(Worker *worker)
{
    worker->flush_at = INFINITY;
    return packer_flush(worker->packer, worker->error);
}

static orr_status worker_flush_if_due(Worker *worker)
{
    return worker->now >= worker->flush_at ? worker_flush(worker) : ORR_OK;
}

static void duty_measure(Duty *duty)
{
    Partition *partition = duty->partition;
    const Counters *counters = &partition_outcome(partition)->counters;
    double effort = (double)counters->steps + (double)counters->messages_delivered;
    double advance = partition_ended(partition) ? 1
                                                : (double)(partition_turn(partition) + 1) /
                                                      (double)(partition_last_turn(partition) + 1);
    duty->figures.advance += advance - duty->advance;
    duty->figures.effort += fmax(effort - duty->effort, 0);
    duty->advance = advance;
    duty->effort = effort;
}

static orr_status duty_renew(Worker *worker, Duty *duty)
{
    if (duty->partition)
        partition_free(duty->partition);
    duty->partition = NULL;
    duty->offered = duty->options.backend = worker->desk->backend;
    return partition_new(worker->orders->experiment->model, duty->task.partition, &duty->options,
                         &duty->partition, worker->error);
}

static orr_status duty_begin(Worker *worker, Duty *duty)
{
    duty->options.sink = packer_begin(worker->packer, duty->range.first);
    duty->checkpoint_at = worker->now + worker->orders->checkpoint_every;
    return duty_renew(worker, duty);
}

static orr_status duty_resume(Worker *worker, Duty *duty)
{
    orr_status status = packer_resume(worker->packer, duty->partition, worker->error);
    if (status == ORR_DAMAGED) {
        desk_notice(worker->desk, NOTICE_WARNING, "run %" PRIu64 " starts again: %s",
                    duty->task.run, worker->error->text);
        duty->range.resume = false;
        return duty_begin(worker, duty);
    }
    if (status == ORR_OK) {
        duty_measure(duty);
        duty->figures.inherited = duty->figures.advance;
        duty->figures.effort = 0;
    }
    return status;
}

/* A checkpoint serves either back end. With no memory for one, the task stays where it is. */
static orr_status duty_move_backend(Worker *worker, Duty *duty)
{
    Buffer saved = {0};
    duty->offered = worker->desk->backend;
    orr_status status = ORR_OK;
    if (partition_save(duty->partition, &saved, worker->error) == ORR_OK) {
        Reader reader = {.next = saved.bytes, .left = saved.size};
        status = duty_renew(worker, duty);
        if (status == ORR_OK)
            status = partition_load(duty->partition, &reader, worker->error);
    }
    buffer_free(&saved);
    return status;
}

static orr_status duty_checkpoint(Worker *worker, Duty *duty)
{
    TRY(packer_checkpoint(worker->packer, duty->partition, worker->error));
    worker->now = clock_seconds();
    duty->checkpoint_at = worker->now + worker->orders->checkpoint_every;
    return ORR_OK;
}

static orr_status duty_pause(Worker *worker, Duty *duty)
{
    desk_post(worker->desk, &duty->figures);
    duty->figures = (Figures){0};
    if (worker->now >= duty->checkpoint_at)
        TRY(duty_checkpoint(worker, duty));
    TRY(worker_flush_if_due(worker));
    return duty->offered == worker->desk->backend ? ORR_OK : duty_move_backend(worker, duty);
}

/* A step may take nanoseconds or milliseconds, so the effort in a slice is found by trial. */
static int64_t next_effort(int64_t effort, double seconds)
{
    if (seconds < SLICE_SECONDS / 2 && effort < MOST_SLICE_EFFORT)
        return effort * 2;
    return seconds > SLICE_SECONDS * 2 ? (effort + 1) / 2 : effort;
}

/* Until the partition ends or the worker must stop. */
static orr_status duty_run(Worker *worker, Duty *duty)
{
    TRY(duty_begin(worker, duty));
    if (duty->range.resume)
        TRY(duty_resume(worker, duty));
    for (int64_t effort = FIRST_SLICE_EFFORT;;) {
        double before = worker->now;
        TRY(partition_advance(duty->partition, INT64_MAX, effort, worker->error));
        worker->now = clock_seconds();
        duty_measure(duty);
        if (partition_ended(duty->partition))
            return ORR_OK;
        if (worker_must_stop(worker))
            return worker->desk->stop == STOP_SAVING ? duty_checkpoint(worker, duty) : ORR_OK;
        effort = next_effort(effort, worker->now - before);
        TRY(duty_pause(worker, duty));
    }
}

static orr_status duty_finish(Worker *worker, Duty *duty)
{
    const Experiment *experiment = worker->orders->experiment;
    const Outcome *outcome = partition_outcome(duty->partition);
    TRY(packer_finish(worker->packer, outcome, worker->now - duty->started, worker->error));
    /* From its start, so that a long task never waits here behind the next one's slow first turn.
     */
    double flush_after = fmin(FLUSH_SECONDS, worker->orders->checkpoint_every);
    worker->flush_at = fmin(worker->flush_at, duty->started + flush_after);
    for (size_t i = 0; i < outcome->warning_count; i++)
        desk_notice(worker->desk, NOTICE_WARNING, "run %" PRIu64 ": %s", duty->task.run,
                    outcome->warnings[i]);
    if (outcome->failed)
        desk_notice(worker->desk, NOTICE_FAILURE, "run %" PRIu64 " failed: %s", duty->task.run,
                    outcome->failure);
    duty->figures.finished = 1;
    duty->figures.failed = outcome->failed;
    duty->verdict = (Verdict){.task = duty->range.first, .failed = outcome->failed};
    if (experiment->adaptive && !outcome->failed)
        duty->verdict.result = outcome->results[experiment->until.result];
    return ORR_OK;
}

/* Whether a run fails must not depend on its neighbours. So one that runs out of memory is tried
 * once more with the rank to itself, and only that failure counts. */
static orr_status duty_carry_out(Worker *worker, Duty *duty)
{
    orr_status status = duty_run(worker, duty);
    if (status == ORR_OK && partition_starved(duty->partition)) {
        partition_free(duty->partition);
        duty->partition = NULL;
        if (!desk_isolate(worker->desk))
            return ORR_OK;
        status = duty_run(worker, duty);
    }
    return status == ORR_OK && partition_ended(duty->partition) ? duty_finish(worker, duty)
                                                                : status;
}

static orr_status worker_do(Worker *worker, TaskRange range)
{
    const Experiment *experiment = worker->orders->experiment;
    Task task = experiment_task(experiment, range.first);
    Duty duty = {.range = range,
                 .task = task,
                 .options = {.seed = experiment_run(experiment, task.run, worker->params).seed,
                             .params = worker->params,
                             .log = experiment->log,
                             .metrics = experiment->metrics},
                 .started = worker->now};
    orr_status status = duty_carry_out(worker, &duty);
    if (duty.partition)
        partition_free(duty.partition);
    bool has_verdict = experiment->adaptive && duty.figures.finished;
    desk_release(worker->desk, &duty.figures, has_verdict ? &duty.verdict : NULL,
                 worker->now - duty.started);
    return status;
}

static orr_status worker_loop(Worker *worker)
{
    for (;;) {
        TaskRange task;
        bool taken = desk_take(worker->desk, worker->number, worker->flush_at, &task);
        worker->now = clock_seconds();
        if (taken)
            TRY(worker_do(worker, task));
        if (taken ? worker_must_stop(worker) : worker->desk->stop != STOP_NOT)
            return worker_flush(worker);
        TRY(worker_flush_if_due(worker));
    }
}

orr_status worker_run(const Orders *orders, Desk *desk, Writer *writer, uint32_t number,
                      Error *error)
{
    Worker worker = {
        .orders = orders, .desk = desk, .number = number, .flush_at = INFINITY, .error = error};
    worker.params = calloc(orders->experiment->model->param_count + 1, sizeof(Value));
    if (!worker.params)
        return error_no_memory(error);
    orr_status status = packer_new(orders->experiment, orders->folder, writer_submit, writer,
                                   &worker.packer, error);
    if (status == ORR_OK) {
        status = worker_loop(&worker);
        packer_free(worker.packer);
    }
    free(worker.params);
    return status;
}
