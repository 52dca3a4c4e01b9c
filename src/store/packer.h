/* A worker's side of the store. It takes one task after another, hashes and compresses their logs,
 * and packs them with their outcomes into parcels for the rank's writer. It never calls HDF5. */
#ifndef ORRERY_STORE_PACKER_H
#define ORRERY_STORE_PACKER_H

#include "engine/engine.h"
#include "job/experiment.h"

typedef struct Packer Packer;
typedef struct Parcel Parcel;

/* Passes a parcel, which it then owns even if it fails, towards part_writer_add. A packer's
 * parcels must arrive in order. Each is about a megabyte, unless it holds a checkpoint: to bound
 * memory, block here while a few are waiting. */
typedef orr_status (*ParcelHandler)(void *context, Parcel *parcel, Error *error);

void parcel_free(Parcel *parcel);
/* The bytes that it will add to a part. */
size_t parcel_size(const Parcel *parcel);
/* Those and its checkpoint's. */
size_t parcel_memory(const Parcel *parcel);

orr_status packer_new(const Experiment *experiment, const char *folder, ParcelHandler handler,
                      void *context, Packer **packer, Error *error);
void packer_free(Packer *packer);

/* Starts a task, forgetting any that was not finished. The sink is for its RunOptions. */
LogSink packer_begin(Packer *packer, uint64_t task);

/* For a task that the inventory lists as checkpointed: loads it into a new partition, right after
 * packer_begin. After ORR_DAMAGED, warn, free the partition, and begin again. */
orr_status packer_resume(Packer *packer, Partition *partition, Error *error);

/* Hands over a checkpoint of the task, which may then go on. Flushes too. */
orr_status packer_checkpoint(Packer *packer, Partition *partition, Error *error);

/* Ends the task, failed or not. `seconds` is the time spent on it, for the load on each rank. */
orr_status packer_finish(Packer *packer, const Outcome *outcome, double seconds, Error *error);

/* Hands over what is packed, if anything. Call it, between tasks or between turns, every second or
 * so, before waiting for work, and at the end; not after every task, for it costs 100 us. */
orr_status packer_flush(Packer *packer, Error *error);

#endif
