#include "runner/worker.h"

#include <assert.h>
#include <math.h>

#include "runner/active_task.h"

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
    orr_status status = task_run(worker, &active);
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
    log_relay_free(&worker.relay);
    free(worker.params);
    return status;
}
