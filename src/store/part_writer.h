/* A rank's one writer: it gathers parcels into a part, and seals parts and checkpoints. */
#ifndef ORRERY_STORE_PART_WRITER_H
#define ORRERY_STORE_PART_WRITER_H

#include "store/folder.h"
#include "store/packer.h"

typedef struct PartWriter PartWriter;

/* Who did the work: the manifest's hosts and the load on each rank come from this. */
typedef struct Origin {
    char host[64];
    char slurm_job[32]; /* empty outside Slurm */
    uint32_t rank, ranks, threads;
    uint32_t shard, shard_count;
} Origin;

/* Touches no file yet. */
orr_status part_writer_new(const Experiment *experiment, const char *folder, const Origin *origin,
                           PartWriter **writer, Error *error);
/* What has not been sealed is lost. */
void part_writer_free(PartWriter *writer);

/* Frees the parcel. Seals the part when it is full or a checkpoint depends on it. Calls HDF5. */
orr_status part_writer_add(PartWriter *writer, Parcel *parcel, Error *error);

/* Seals the part, unless it is empty. The caller keeps the time: call it at least every half
 * minute, and at the end. Calls HDF5. */
orr_status part_writer_seal(PartWriter *writer, Error *error);

#endif
