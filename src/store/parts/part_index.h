/* The indexes of parts and checkpoints. These structs are stored as they lie in memory, so they
 * have no padding, and never change within a format version.
 *
 * A task's log is some full blocks, each encoded by itself, and then a tail of fewer rows, which
 * shares an encoded block with other tasks' tails. The full blocks may lie in many parts, written
 * by many attempts. The log's running hash ties them to a checkpoint or a finished task, so rows
 * from attempts that differ cannot be mixed. */
#ifndef ORRERY_STORE_PARTS_PART_INDEX_H
#define ORRERY_STORE_PARTS_PART_INDEX_H

#include "base/array.h"
#include "job/experiment.h"
#include "store/file_names.h"
#include "store/parts/part_file.h"

/* A position in a task's log: the number of full blocks so far, and the log's hash after them. */
typedef struct LogMark {
    uint64_t task, blocks, hash;
} LogMark;

/* One full block of a task's log. */
typedef struct BlockEntry {
    LogMark end;
    uint64_t hash_before;
    Extent encoded;
} BlockEntry;

/* A span is a sequence of consecutive finished tasks. */
typedef struct SpanEntry {
    LogMark first; /* only the first task may have full blocks */
    uint64_t count;
    uint32_t failed, longest_failure;
    Extent records, tails;
} SpanEntry;

/* Says which process wrote a part. The manifest's list of hosts comes from this. */
typedef struct WriterOrigin {
    char host[64];
    char slurm_job[32]; /* empty outside Slurm */
    uint32_t rank, ranks, threads;
    uint32_t shard, shard_count;
} WriterOrigin;

/* How much work a part holds, for the manifest's load on each rank. */
typedef struct WriterLoad {
    WriterOrigin origin;
    uint32_t reused; /* 1 if its tasks were copied from earlier output, and so are no load */
    uint64_t tasks;
    double seconds;
} WriterLoad;

/* A zeroed PartIndex is empty. */
typedef struct PartIndex {
    WriterLoad load;
    ARRAY(BlockEntry) blocks;
    ARRAY(SpanEntry) spans;
} PartIndex;

/* Adds the entries of `more`, whose bytes were written at `offset`. False if memory runs out. */
bool part_index_append(PartIndex *index, const PartIndex *more, uint64_t offset);
void part_index_save(const PartIndex *index, Buffer *bytes);
/* Reads a part's index into `index`, which must be empty. */
orr_status part_index_read(PartIndex *index, const PartFile *part, const Experiment *experiment,
                           Error *error);
void part_index_free(PartIndex *index);

typedef struct CheckpointIndex {
    LogMark log;
    Extent state; /* the log's unfinished block, then the engine's bytes */
} CheckpointIndex;

orr_status checkpoint_index_read(CheckpointIndex *index, const PartFile *checkpoint,
                                 const Experiment *experiment, uint64_t task, Error *error);

/* Opens the named file of the output folder, unless `file` already has that one open. */
orr_status part_file_switch_to(PartFile *file, const char *folder, PartFileName name, Error *error);

/* The key with which an experiment's parts and checkpoints are sealed. */
uint64_t part_file_key(const Experiment *experiment);
/* The key that the same experiment has under another revision of the rules. */
uint64_t part_file_key_under(const Experiment *experiment, Revision revision);

/* What a TaskEncoder hands to the PartWriter. Its offsets count from the start of `bytes`. */
typedef struct WriteBatch {
    Buffer bytes;
    PartIndex index;
    ARRAY(uint64_t) obsolete_checkpoints; /* tasks that have since finished */
    struct CheckpointFile *checkpoint;    /* or NULL; it is written, and waits for its name */
    bool outsized;  /* it holds only blocks of an unfinished log that is far longer than most */
    size_t surplus; /* about how many of the bytes the merge will save */
} WriteBatch;

#endif
