/* A TaskEncoder is a worker's side of the store. It takes one task after another, hashes and
 * compresses their logs, and gathers them with their outcomes into batches for the rank's
 * PartWriter. It serves one thread, but any other may flush it. */
#ifndef ORRERY_STORE_PARTS_TASK_ENCODER_H
#define ORRERY_STORE_PARTS_TASK_ENCODER_H

#include "engine/engine.h"
#include "job/experiment.h"
#include "store/activity.h"

typedef struct TaskEncoder TaskEncoder;
typedef struct WriteBatch WriteBatch;

/* A handler passes a batch on to part_writer_add, and owns the batch even if it fails. One
 * encoder's batches must arrive in order. Each is about a megabyte, so to bound memory a handler
 * should block while a few are waiting. */
typedef orr_status (*WriteBatchHandler)(void *context, WriteBatch *batch, Error *error);

void write_batch_free(WriteBatch *batch);
/* The bytes that a batch will add to a part. */
size_t write_batch_size(const WriteBatch *batch);
/* About how many of those the merge will leave. */
size_t write_batch_merged_size(const WriteBatch *batch);

orr_status task_encoder_new(const Experiment *experiment, const char *folder,
                            WriteBatchHandler handler, void *context, TaskEncoder **encoder,
                            Error *error);
void task_encoder_free(TaskEncoder *encoder);

/* Starts a task, and abandons any that was not finished. Put the sink in the task's RunOptions. */
LogSink task_encoder_begin(TaskEncoder *encoder, uint64_t task);

/* Loads the task's checkpoint into a new partition. Call it right after task_encoder_begin, for a
 * task that the inventory lists as checkpointed. After ORR_DAMAGED, warn, free the partition, and
 * begin the task again. */
orr_status task_encoder_resume(TaskEncoder *encoder, Partition *partition, Error *error);

/* Writes a checkpoint of the task, and hands it over with the current batch. The task may go on
 * whether or not this fails. */
orr_status task_encoder_checkpoint(TaskEncoder *encoder, Partition *partition, Error *error);

/* Ends the task, failed or not. */
orr_status task_encoder_finish(TaskEncoder *encoder, const Outcome *outcome, TaskTime time,
                               Error *error);

/* Hands over the current batch, unless it is empty. Call it every second or so, and at the end. It
 * costs 100 us, which is too much to pay after every task. */
orr_status task_encoder_flush(TaskEncoder *encoder, Error *error);

#endif
