#include "threads/thread_pool.h"

#include <assert.h>
#include <math.h>

struct PoolCall {
    PoolCall *next;
    PoolFunction *function;
    void *context;
};

void thread_pool_init(ThreadPool *pool, uint32_t max_threads)
{
    *pool = (ThreadPool){0};
    monitor_init(&pool->monitor);
    thread_pool_set_max_threads(pool, max_threads);
}

void thread_pool_set_max_threads(ThreadPool *pool, uint32_t max_threads)
{
    assert(max_threads > 0 && pool->threads.count == 0);
    pool->max_threads = max_threads;
}

/* Waits, inside the monitor, for the next call. Returns NULL when the pool closes. */
static PoolCall *take_call(ThreadPool *pool)
{
    while (!pool->first_waiting && !pool->closing)
        monitor_wait(&pool->monitor, INFINITY);
    PoolCall *call = pool->first_waiting;
    if (call)
        pool->first_waiting = call->next;
    return call;
}

static void *thread_main(void *argument)
{
    ThreadPool *pool = argument;
    monitor_enter(&pool->monitor);
    uint32_t number = pool->next_thread_number++;
    assert(number < pool->max_threads);
    for (PoolCall *call; (call = take_call(pool));) {
        monitor_leave(&pool->monitor);
        call->function(call->context, number);
        free(call);
        monitor_enter(&pool->monitor);
        assert(pool->unfinished > 0);
        if (--pool->unfinished == 0)
            monitor_notify(&pool->monitor);
    }
    monitor_leave(&pool->monitor);
    return NULL;
}

static orr_status start_thread_if_all_are_busy(ThreadPool *pool, Error *error)
{
    size_t count = pool->threads.count;
    if (pool->unfinished < count || count == pool->max_threads)
        return ORR_OK;
    if (!array_reserve(&pool->threads, count + 1))
        return error_no_memory(error);
    TRY(thread_start(&pool->threads.items[count], thread_main, pool, error));
    pool->threads.count++;
    return ORR_OK;
}

static void append_call(ThreadPool *pool, PoolCall *call)
{
    if (pool->first_waiting)
        pool->last_waiting->next = call;
    else
        pool->first_waiting = call;
    pool->last_waiting = call;
    pool->unfinished++;
    monitor_notify(&pool->monitor);
}

orr_status thread_pool_submit(ThreadPool *pool, PoolFunction *function, void *context, Error *error)
{
    PoolCall *call = malloc(sizeof *call);
    if (!call)
        return error_no_memory(error);
    *call = (PoolCall){.function = function, .context = context};
    monitor_enter(&pool->monitor);
    assert(!pool->closing);
    orr_status status = start_thread_if_all_are_busy(pool, error);
    if (status == ORR_OK)
        append_call(pool, call);
    else
        free(call);
    monitor_leave(&pool->monitor);
    return status;
}

void thread_pool_wait(ThreadPool *pool)
{
    monitor_enter(&pool->monitor);
    while (pool->unfinished > 0)
        monitor_wait(&pool->monitor, INFINITY);
    monitor_leave(&pool->monitor);
}

void thread_pool_free(ThreadPool *pool)
{
    monitor_enter(&pool->monitor);
    pool->closing = true;
    monitor_notify(&pool->monitor);
    monitor_leave(&pool->monitor);
    for (size_t i = 0; i < pool->threads.count; i++)
        pthread_join(pool->threads.items[i], NULL);
    assert(pool->unfinished == 0 && !pool->first_waiting);
    array_free(&pool->threads);
    monitor_free(&pool->monitor);
}
