/* Replay: whether a canonical log agrees with itself. */
#ifndef ORRERY_REPLAY_VERIFY_H
#define ORRERY_REPLAY_VERIFY_H

#include "replay/crew.h"

/* Rebuilds each partition of these runs from its log, which must be there, and checks both of its
 * hashes, each run's fingerprint, the hashes of the embedded inputs, and the checksums of the
 * file's small columns. */
orr_status replay_verify(Canonical *canonical, RunRows rows, uint32_t threads, Findings *findings,
                         Error *error);

#endif
