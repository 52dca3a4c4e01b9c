/* A rank's threads while tasks run: its workers and their one writer, around a desk. */
#ifndef ORRERY_RUNNER_POOL_H
#define ORRERY_RUNNER_POOL_H

#include "runner/worker.h"

typedef struct Pool {
    Orders orders;
    Desk desk;
    Writer *writer;
    ARRAY(pthread_t) workers;
    atomic_uint numbered;
} Pool;

/* Starts `threads` workers, which ring the bell when the desk has urgent news. A failure here is
 * the desk's first fault, like any later one. The pool must not move. */
void pool_start(Pool *pool, const Orders *orders, const Origin *origin, uint32_t threads,
                Bell *bell);

/* Waits until every thread has ended and all is sealed. The desk keeps its last news and its
 * status, which no other thread now touches, until desk_free. */
void pool_finish(Pool *pool, Stop stop);

#endif
