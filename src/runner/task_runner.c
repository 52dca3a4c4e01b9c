#include "runner/task_runner.h"

#include <math.h>

/* With a worker's second before it hands a task over, well within half a minute. */
#define SEAL_SECONDS 20.0

static void *worker_main(void *argument)
{
    TaskRunner *runner = argument;
    Error error;
    orr_status status =
        worker_run(&runner->config, &runner->queue, runner->writer, runner->numbered++, &error);
    if (status != ORR_OK)
        work_queue_fail(&runner->queue, status, &error);
    return NULL;
}

static orr_status start_threads(TaskRunner *runner, const WriterOrigin *origin, uint32_t threads,
                                Error *error)
{
    const WorkerConfig *config = &runner->config;
    if (!array_reserve(&runner->workers, threads))
        return error_no_memory(error);
    TRY(writer_start(config->experiment, config->folder, origin,
                     fmin(SEAL_SECONDS, config->checkpoint_every), &runner->queue, &runner->writer,
                     error));
    for (; runner->workers.count < threads; runner->workers.count++)
        TRY(thread_start(&runner->workers.items[runner->workers.count], worker_main, runner,
                         error));
    return ORR_OK;
}

void task_runner_start(TaskRunner *runner, const WorkerConfig *config, const WriterOrigin *origin,
                       uint32_t threads, Wakeup *wakeup)
{
    *runner = (TaskRunner){.config = *config};
    Error error;
    orr_status status = work_queue_init(&runner->queue, threads, wakeup)
                            ? start_threads(runner, origin, threads, &error)
                            : error_no_memory(&error);
    if (status != ORR_OK)
        work_queue_fail(&runner->queue, status, &error);
}

void task_runner_finish(TaskRunner *runner, StopMode stop)
{
    work_queue_stop(&runner->queue, stop);
    for (size_t i = 0; i < runner->workers.count; i++)
        pthread_join(runner->workers.items[i], NULL);
    array_free(&runner->workers);
    writer_finish(runner->writer);
}
