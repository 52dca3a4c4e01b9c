/* A rank's one thread that writes parts. Its queue is
 * short, so workers wait for a slow disk and memory does not grow with a log. */
#ifndef ORRERY_RUNNER_WRITER_H
#define ORRERY_RUNNER_WRITER_H

#include "runner/work_queue.h"
#include "store/parts/part_writer.h"

typedef struct Writer Writer;

/* No finished task stays unsealed for longer than `seal_every` seconds. The thread reports its
 * errors through work_queue_fail. */
orr_status writer_start(const Experiment *experiment, const char *folder,
                        const WriterOrigin *origin, double seal_every, WorkQueue *queue,
                        Writer **writer, Error *error);

/* Takes the batch over and queues it, waiting while the queue is full. A task encoder calls
 * this, with the writer as its context. */
orr_status writer_submit(void *context, WriteBatch *batch, Error *error);

/* Writes and seals what is queued, and frees the writer. Accepts NULL. */
void writer_finish(Writer *writer);

#endif
