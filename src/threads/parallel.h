/* A parallel loop: independent iterations, spread over a thread pool and the calling thread. */
#ifndef ORRERY_THREADS_PARALLEL_H
#define ORRERY_THREADS_PARALLEL_H

#include "base/error.h"

/* `thread` is below both the loop's thread count and its number of iterations. The body can use
 * it as an index into state that each thread keeps to itself. */
typedef orr_status ParallelBody(void *context, uint32_t thread, uint64_t index, Error *error);

/* Calls `body` for each index below `count`, starting them in order. After a failure no more are
 * started. The lowest index that failed gives the status and error, so these do not depend on
 * timing. */
orr_status parallel_for(uint32_t threads, uint64_t count, ParallelBody *body, void *context,
                        Error *error);

/* Returns how many cores this process may run on, which is at least 1. */
uint32_t parallel_cores(void);
/* If the calling thread is on this core, moves it to another that it may run on. It is not bound
 * there. */
void parallel_leave_core(int core);

#endif
