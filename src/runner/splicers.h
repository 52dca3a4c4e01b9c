/* A rank's threads during the merge: pieces go in, and their chunks come out in any order. Threads
 * start only as pieces wait for them, so a small merge pays for one. */
#ifndef ORRERY_RUNNER_SPLICERS_H
#define ORRERY_RUNNER_SPLICERS_H

#include "base/array.h"
#include "base/buffer.h"
#include "runner/monitor.h"

typedef struct Splice Splice;

typedef struct Splicers {
    const char *folder;
    Bell *bell;
    ARRAY(pthread_t) threads;
    Monitor monitor; /* guards the rest */
    Splice *waiting, *done;
    size_t unfinished;
    bool closing;
} Splicers;

/* The bell rings for each piece that is done. */
void splicers_init(Splicers *splicers, const char *folder, Bell *bell);
void splicers_free(Splicers *splicers);

/* Takes the piece over and zeroes it, unless it fails. */
orr_status splicers_add(Splicers *splicers, Buffer *piece, uint32_t most_threads, Error *error);

/* False if no piece is done. Otherwise the caller owns `chunks`, or `status` says why not. */
bool splicers_collect(Splicers *splicers, Buffer *chunks, orr_status *status, Error *error);

#endif
