#include "threads/parallel.h"

#include <sched.h>
#include <stdatomic.h>

#include "threads/thread_pool.h"

typedef struct ParallelLoop {
    ParallelBody *body;
    void *context;
    uint64_t count;
    atomic_uint_fast64_t next;
    Monitor monitor; /* guards the rest */
    uint64_t failed_index;
    orr_status status;
    Error *error;
} ParallelLoop;

static void record_failure(ParallelLoop *loop, uint64_t index, orr_status status,
                           const Error *error)
{
    atomic_store(&loop->next, loop->count);
    monitor_enter(&loop->monitor);
    if (loop->status == ORR_OK || index < loop->failed_index) {
        loop->failed_index = index;
        loop->status = status;
        *loop->error = *error;
    }
    monitor_leave(&loop->monitor);
}

static void run_iterations(void *context, uint32_t thread)
{
    ParallelLoop *loop = context;
    Error error;
    for (uint64_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        orr_status status = loop->body(loop->context, thread, index, &error);
        if (status != ORR_OK)
            record_failure(loop, index, status, &error);
    }
}

/* The caller works too, under the number that follows its helpers'. So a helper that cannot be
 * started only makes the loop slower. */
static void run_with_helpers(ParallelLoop *loop, uint32_t helpers)
{
    ThreadPool pool;
    thread_pool_init(&pool, helpers);
    Error ignored;
    for (uint32_t i = 0; i < helpers; i++)
        if (thread_pool_submit(&pool, run_iterations, loop, &ignored) != ORR_OK)
            break;
    run_iterations(loop, helpers);
    thread_pool_free(&pool);
}

orr_status parallel_for(uint32_t threads, uint64_t count, ParallelBody *body, void *context,
                        Error *error)
{
    ParallelLoop loop = {.body = body, .context = context, .count = count, .error = error};
    monitor_init(&loop.monitor);
    uint32_t useful_threads = count < threads ? (uint32_t)count : threads;
    if (useful_threads > 1)
        run_with_helpers(&loop, useful_threads - 1);
    else
        run_iterations(&loop, 0);
    monitor_free(&loop.monitor);
    return loop.status;
}

uint32_t parallel_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

void parallel_leave_core(int core)
{
    cpu_set_t allowed;
    if (core < 0 || core != sched_getcpu() || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(core, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
