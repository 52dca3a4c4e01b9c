/* Rebuilds a partition's world from its log alone: no model code runs, and no random number is
 * drawn. The log is read one block at a time, so memory depends on the size of the world, not on
 * the length of the log. */
#ifndef ORRERY_REPLAY_REBUILD_H
#define ORRERY_REPLAY_REBUILD_H

#include "store/read/run_reader.h"

/* What one thread needs to replay or rerun. */
typedef struct Replayer {
    RunReader reader;
    LogBlock *block;
    Value *params, *results;       /* each has room for one run's values */
    const struct Backend *backend; /* for states that no log has; NULL for the interpreter */
} Replayer;

/* Free it after a failure too. A zeroed one may be freed. */
orr_status replayer_init(Replayer *replayer, const Canonical *canonical, Error *error);
void replayer_free(Replayer *replayer);

/* Rebuilds the partition to its end. It checks the hash of its rows and, unless the partition
 * failed, the hash of its state. */
orr_status rebuild_verify(Replayer *replayer, const StoredPartition *stored, Error *error);

/* A world that is part of the way through its partition's log. Zero it before use. */
typedef struct RebuiltWorld {
    World *world;        /* the caller frees it, after a failure too */
    uint64_t rows;       /* that have been applied */
    uint64_t trunk_rows; /* the same, of a branch's trunk */
} RebuiltWorld;

/* Brings the world forward to the close of `turn`. No hash is checked. */
orr_status rebuild_until(Replayer *replayer, const StoredPartition *stored, int64_t turn,
                         RebuiltWorld *rebuilt, Error *error);

#endif
