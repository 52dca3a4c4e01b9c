/* A rank's share of the merge. The main thread adds the merge jobs that the root sends, the rank's
 * thread pool turns each into finished chunks, and the main thread collects those in any order. */
#ifndef ORRERY_RUNNER_MERGE_QUEUE_H
#define ORRERY_RUNNER_MERGE_QUEUE_H

#include "base/buffer.h"
#include "store/merge/merge.h"
#include "threads/thread_pool.h"

typedef struct QueuedJob QueuedJob;

typedef struct MergeQueue {
    ThreadPool *pool;
    const char *folder;
    Wakeup *wakeup;
    Rechunker **rechunkers; /* one for each of the pool's threads, made when first needed */
    Monitor monitor;        /* guards `done` */
    QueuedJob *done;        /* oldest first */
} MergeQueue;

/* `wakeup` is signalled whenever a job is done. The queue must not move afterwards. */
void merge_queue_init(MergeQueue *queue, ThreadPool *pool, const char *folder, Wakeup *wakeup);

/* Waits for the pool's jobs, and discards whatever has not been collected. */
void merge_queue_free(MergeQueue *queue);

/* On success, this takes the encoded job's bytes over and zeroes `job`. */
orr_status merge_queue_add(MergeQueue *queue, Buffer *job, Error *error);

/* Returns false if no job is done. Otherwise the caller owns that job's `chunks`, unless `status`
 * says that it failed. */
bool merge_queue_collect(MergeQueue *queue, Buffer *chunks, orr_status *status, Error *error);

#endif
