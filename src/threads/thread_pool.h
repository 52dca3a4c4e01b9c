/* The thread pool on which Orrery runs tasks, merges logs and verifies them.
 *
 * Calls start in the order in which they were submitted. A thread is started only when a call would
 * otherwise wait, so a small merge pays for one thread, and it then lives as long as the pool. As
 * long as there are no more unfinished calls than `max_threads`, each has a thread to itself. Such
 * calls may therefore wait for one another, as they would at a barrier. */
#ifndef ORRERY_THREADS_THREAD_POOL_H
#define ORRERY_THREADS_THREAD_POOL_H

#include "base/array.h"
#include "threads/monitor.h"

/* `thread` is below the pool's `max_threads`, and no two calls that run at once share a number. A
 * call can use it as an index into state that each thread keeps to itself. */
typedef void PoolFunction(void *context, uint32_t thread);

typedef struct PoolCall PoolCall;

typedef struct ThreadPool {
    uint32_t max_threads;
    Monitor monitor; /* guards the rest */
    ARRAY(pthread_t) threads;
    uint32_t next_thread_number;
    PoolCall *first_waiting, *last_waiting;
    size_t unfinished; /* calls that are waiting or running */
    bool closing;
} ThreadPool;

/* The pool must not move afterwards. */
void thread_pool_init(ThreadPool *pool, uint32_t max_threads);

/* Changes the limit of a pool that has not yet been given a call. */
void thread_pool_set_max_threads(ThreadPool *pool, uint32_t max_threads);

/* Has one of the pool's threads call `function`. If memory runs out, or a thread that is needed
 * cannot be started, this fails and the function is never called. */
orr_status thread_pool_submit(ThreadPool *pool, PoolFunction *function, void *context,
                              Error *error);

/* Returns once every call has finished. It must not be called from the pool's own threads. */
void thread_pool_wait(ThreadPool *pool);

/* Lets every call finish, and then ends the threads. */
void thread_pool_free(ThreadPool *pool);

#endif
