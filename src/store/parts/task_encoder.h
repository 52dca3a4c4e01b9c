/* A worker's side of the store. It takes one task after another, hashes and compresses their logs,
 * and packs them with their outcomes into batches for the rank's writer. It never calls HDF5. */
#ifndef ORRERY_STORE_PARTS_TASK_ENCODER_H
#define ORRERY_STORE_PARTS_TASK_ENCODER_H

#include "engine/engine.h"
#include "job/experiment.h"

typedef struct TaskEncoder TaskEncoder;
typedef struct WriteBatch WriteBatch;

/* Passes a batch, which it then owns even if it fails, towards part_writer_add. An encoder's
 * batches must arrive in order. Each is about a megabyte, unless it holds a checkpoint: to bound
 * memory, block here while a few are waiting. */
typedef orr_status (*WriteBatchHandler)(void *context, WriteBatch *batch, Error *error);

void write_batch_free(WriteBatch *batch);
/* The bytes that it will add to a part. */
size_t write_batch_size(const WriteBatch *batch);
/* Those and its checkpoint's. */
size_t write_batch_memory(const WriteBatch *batch);

orr_status task_encoder_new(const Experiment *experiment, const char *folder,
                            WriteBatchHandler handler, void *context, TaskEncoder **encoder,
                            Error *error);
void task_encoder_free(TaskEncoder *encoder);

/* Starts a task, forgetting any that was not finished. The sink is for its RunOptions. */
LogSink task_encoder_begin(TaskEncoder *encoder, uint64_t task);

/* For a task that the inventory lists as checkpointed: loads it into a new partition, right after
 * task_encoder_begin. After ORR_DAMAGED, warn, free the partition, and begin again. */
orr_status task_encoder_resume(TaskEncoder *encoder, Partition *partition, Error *error);

/* Hands over a checkpoint of the task, which may then go on. Flushes too. */
orr_status task_encoder_checkpoint(TaskEncoder *encoder, Partition *partition, Error *error);

/* Ends the task, failed or not. `seconds` is the time spent on it, for the load on each rank. */
orr_status task_encoder_finish(TaskEncoder *encoder, const Outcome *outcome, double seconds,
                               Error *error);

/* Hands over what is packed, if anything. Call it, between tasks or between turns, every second or
 * so, before waiting for work, and at the end; not after every task, for it costs 100 us. */
orr_status task_encoder_flush(TaskEncoder *encoder, Error *error);

#endif
