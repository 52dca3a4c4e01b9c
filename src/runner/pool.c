#include "runner/pool.h"

#include <math.h>

/* With a worker's second before it hands a task over, well within half a minute. */
#define SEAL_SECONDS 20.0

static void *worker_main(void *argument)
{
    Pool *pool = argument;
    Error error;
    orr_status status =
        worker_run(&pool->orders, &pool->desk, pool->writer, pool->numbered++, &error);
    if (status != ORR_OK)
        desk_fail(&pool->desk, status, &error);
    return NULL;
}

static orr_status start_threads(Pool *pool, const Origin *origin, uint32_t threads, Error *error)
{
    const Orders *orders = &pool->orders;
    if (!array_reserve(&pool->workers, threads))
        return error_no_memory(error);
    TRY(writer_start(orders->experiment, orders->folder, origin,
                     fmin(SEAL_SECONDS, orders->checkpoint_every), &pool->desk, &pool->writer,
                     error));
    for (; pool->workers.count < threads; pool->workers.count++)
        TRY(thread_start(&pool->workers.items[pool->workers.count], worker_main, pool, error));
    return ORR_OK;
}

void pool_start(Pool *pool, const Orders *orders, const Origin *origin, uint32_t threads,
                Bell *bell)
{
    *pool = (Pool){.orders = *orders};
    Error error;
    orr_status status = desk_init(&pool->desk, threads, bell)
                            ? start_threads(pool, origin, threads, &error)
                            : error_no_memory(&error);
    if (status != ORR_OK)
        desk_fail(&pool->desk, status, &error);
}

void pool_finish(Pool *pool, Stop stop)
{
    desk_stop(&pool->desk, stop);
    for (size_t i = 0; i < pool->workers.count; i++)
        pthread_join(pool->workers.items[i], NULL);
    array_free(&pool->workers);
    writer_finish(pool->writer);
}
