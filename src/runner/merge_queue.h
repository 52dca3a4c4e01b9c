/* A rank's threads during the merge: pieces go in, and their chunks come out in any order. Threads
 * start only as pieces wait for them, so a small merge pays for one. */
#ifndef ORRERY_RUNNER_MERGE_QUEUE_H
#define ORRERY_RUNNER_MERGE_QUEUE_H

#include "base/array.h"
#include "base/buffer.h"
#include "runner/monitor.h"

typedef struct QueuedJob QueuedJob;

typedef struct MergeQueue {
    const char *folder;
    Wakeup *wakeup;
    ARRAY(pthread_t) threads;
    Monitor monitor; /* guards the rest */
    QueuedJob *waiting, *done;
    size_t unfinished;
    bool closing;
} MergeQueue;

/* The bell rings for each piece that is done. */
void merge_queue_init(MergeQueue *queue, const char *folder, Wakeup *wakeup);
void merge_queue_free(MergeQueue *queue);

/* Takes the piece over and zeroes it, unless it fails. */
orr_status merge_queue_add(MergeQueue *queue, Buffer *piece, uint32_t max_threads, Error *error);

/* False if no piece is done. Otherwise the caller owns `chunks`, or `status` says why not. */
bool merge_queue_collect(MergeQueue *queue, Buffer *chunks, orr_status *status, Error *error);

#endif
