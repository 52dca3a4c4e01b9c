/* A partition's world from its log alone: no model code runs, and nothing is drawn. The log passes
 * through one block, so memory follows the world. */
#ifndef ORRERY_REPLAY_REBUILD_H
#define ORRERY_REPLAY_REBUILD_H

#include "store/read/run_reader.h"

/* What one thread needs to replay or rerun. */
typedef struct Replayer {
    RunReader reader;
    LogBlock *block;
    Value *params, *results; /* room for one run's */
} Replayer;

/* Free it after a failure too. A zeroed one may be freed. */
orr_status replayer_init(Replayer *replayer, const Canonical *canonical, Error *error);
void replayer_free(Replayer *replayer);

/* Rebuilds it to the end, and checks the hash of its rows and, unless it failed, of its state. */
orr_status rebuild_verify(Replayer *replayer, const StoredPartition *stored, Error *error);

/* Its world at the close of `turn`, which the caller frees. No hash is checked. */
orr_status rebuild_until(Replayer *replayer, const StoredPartition *stored, int64_t turn,
                         World **world, Error *error);

#endif
