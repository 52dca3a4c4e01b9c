#include "runner/task_runner.h"

#include <assert.h>
#include <math.h>

/* A worker holds a finished task for up to a second, and the writer then seals it within this
 * time. So a kill loses well under half a minute of finished work. */
#define SEAL_SECONDS 20.0

static void worker_main(void *context, uint32_t thread)
{
    (void)thread; /* The pool may have more threads than the queue has workers. */
    TaskRunner *runner = context;
    Error error;
    uint32_t number = runner->next_worker_number++;
    orr_status status = worker_run(&runner->config, &runner->queue, runner->writer,
                                   &runner->watchdog.slots[number], number, &error);
    if (status != ORR_OK)
        work_queue_fail(&runner->queue, status, &error);
}

static orr_status start_threads(TaskRunner *runner, const WriterOrigin *origin, uint32_t workers,
                                Error *error)
{
    const WorkerConfig *config = &runner->config;
    TRY(writer_start(config->experiment, config->folder, origin,
                     fmin(SEAL_SECONDS, config->checkpoint_every), &runner->queue, &runner->writer,
                     error));
    TRY(watchdog_start(&runner->watchdog, config, origin, &runner->queue, error));
    for (uint32_t i = 0; i < workers; i++)
        TRY(thread_pool_submit(runner->pool, worker_main, runner, error));
    return ORR_OK;
}

void task_runner_start(TaskRunner *runner, ThreadPool *pool, const WorkerConfig *config,
                       const WriterOrigin *origin, uint32_t workers, Wakeup *wakeup)
{
    assert(workers <= pool->max_threads);
    *runner = (TaskRunner){.pool = pool, .config = *config};
    Error error;
    orr_status status = work_queue_init(&runner->queue, workers, wakeup)
                            ? start_threads(runner, origin, workers, &error)
                            : error_no_memory(&error);
    if (status != ORR_OK)
        work_queue_fail(&runner->queue, status, &error);
}

void task_runner_finish(TaskRunner *runner, StopMode stop)
{
    work_queue_stop(&runner->queue, stop);
    thread_pool_wait(runner->pool);
    watchdog_finish(&runner->watchdog);
    writer_finish(runner->writer);
}
