/* What the indexes of parts and checkpoints hold. These structs are stored as they lie in memory,
 * so they have no padding, and never change within a format version.
 *
 * A task's log is its full blocks, each an encoded block, and then a tail, which shares an encoded
 * block with other tasks' tails. Blocks may lie in many parts, from many attempts. They are tied to
 * a checkpoint or a finished task by the log's running hash, so rows from attempts that differ
 * cannot be mixed. */
#ifndef ORRERY_STORE_PARTS_PART_INDEX_H
#define ORRERY_STORE_PARTS_PART_INDEX_H

#include "base/array.h"
#include "job/experiment.h"
#include "store/file_names.h"
#include "store/parts/part_file.h"

/* A task's log at the end of a full block. */
typedef struct LogMark {
    uint64_t task, blocks, hash;
} LogMark;

typedef struct BlockEntry {
    LogMark end;
    uint64_t hash_before;
    Extent encoded;
} BlockEntry;

/* Consecutive finished tasks. */
typedef struct SpanEntry {
    LogMark first; /* only the first task may have full blocks */
    uint64_t count;
    uint32_t failed, longest_failure;
    Extent records, tails;
} SpanEntry;

/* Who did the work: the manifest's hosts and the load on each rank come from this. */
typedef struct WriterOrigin {
    char host[64];
    char slurm_job[32]; /* empty outside Slurm */
    uint32_t rank, ranks, threads;
    uint32_t shard, shard_count;
} WriterOrigin;

typedef struct WriterLoad {
    WriterOrigin origin;
    uint32_t unused;
    uint64_t tasks;
    double seconds;
} WriterLoad;

/* Zeroed, it is empty. */
typedef struct PartIndex {
    WriterLoad load;
    ARRAY(BlockEntry) blocks;
    ARRAY(SpanEntry) spans;
} PartIndex;

/* Adds the entries of `more`, whose bytes were written at `offset`. False if memory runs out. */
bool part_index_append(PartIndex *index, const PartIndex *more, uint64_t offset);
void part_index_save(const PartIndex *index, Buffer *bytes);
/* Into an empty index. */
orr_status part_index_read(PartIndex *index, const PartFile *part, const Experiment *experiment,
                           Error *error);
void part_index_free(PartIndex *index);

typedef struct CheckpointIndex {
    LogMark log;
    Extent state; /* the log's unfinished block, then the engine's bytes */
} CheckpointIndex;

orr_status checkpoint_index_read(CheckpointIndex *index, const PartFile *checkpoint,
                                 const Experiment *experiment, uint64_t task, Error *error);

/* Opens it, unless it is the one that the part file has open. */
orr_status part_file_switch_to(PartFile *file, const char *folder, PartFileName name, Error *error);

/* The key of an experiment's part files. */
uint64_t part_file_key(const Experiment *experiment);

/* What an encoder hands to the writer. Offsets count from the start of `bytes`. */
typedef struct WriteBatch {
    Buffer bytes;
    PartIndex index;
    ARRAY(uint64_t) obsolete_checkpoints; /* finished tasks that have a checkpoint to remove */
    Buffer checkpoint;                    /* if not empty, the state at `checkpoint_log` */
    LogMark checkpoint_log;
} WriteBatch;

#endif
