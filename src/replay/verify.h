/* A replay checks that a canonical log agrees with itself, without running the model. */
#ifndef ORRERY_REPLAY_VERIFY_H
#define ORRERY_REPLAY_VERIFY_H

#include "replay/verify_pool.h"

/* Rebuilds each partition of these runs from its log, which must be there, and checks both of its
 * hashes, each run's fingerprint, and then the file's checksums. */
orr_status replay_verify(Canonical *canonical, RunRows rows, uint32_t threads, Findings *findings,
                         Error *error);

#endif
