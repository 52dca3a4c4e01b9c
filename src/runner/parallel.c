#include "runner/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct ParallelLoop {
    ParallelBody *body;
    void *context;
    uint64_t count;
    atomic_uint_fast64_t next;
    atomic_uint threads;
    pthread_mutex_t lock; /* guards the rest */
    uint64_t failed_index;
    orr_status status;
    Error *error;
} ParallelLoop;

static void loop_fail(ParallelLoop *loop, uint64_t index, orr_status status, const Error *error)
{
    atomic_store(&loop->next, loop->count);
    pthread_mutex_lock(&loop->lock);
    if (loop->status == ORR_OK || index < loop->failed_index) {
        loop->failed_index = index;
        loop->status = status;
        *loop->error = *error;
    }
    pthread_mutex_unlock(&loop->lock);
}

static void *loop_work(void *argument)
{
    ParallelLoop *loop = argument;
    uint32_t thread = atomic_fetch_add(&loop->threads, 1);
    Error error;
    for (uint64_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        orr_status status = loop->body(loop->context, thread, index, &error);
        if (status != ORR_OK)
            loop_fail(loop, index, status, &error);
    }
    return NULL;
}

/* A thread that cannot be had only makes the loop slower. */
orr_status parallel_for(uint32_t threads, uint64_t count, ParallelBody *body, void *context,
                        Error *error)
{
    ParallelLoop loop = {.body = body,
                         .context = context,
                         .count = count,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .error = error};
    uint32_t wanted = count < threads ? (uint32_t)count : threads;
    pthread_t *helpers = wanted > 1 ? calloc(wanted - 1, sizeof *helpers) : NULL;
    uint32_t started = 0;
    while (helpers && started + 1 < wanted &&
           pthread_create(&helpers[started], NULL, loop_work, &loop) == 0)
        started++;
    loop_work(&loop);
    for (uint32_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    free(helpers);
    return loop.status;
}

uint32_t parallel_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}
