/* Checks the runs of a canonical log in parallel. Each thread of a parallel loop has a Verifier
 * of its own, and their findings are added up at the end. */
#ifndef ORRERY_REPLAY_VERIFY_POOL_H
#define ORRERY_REPLAY_VERIFY_POOL_H

#include "replay/rebuild.h"

typedef struct Findings {
    uint64_t runs, failed_runs, log_rows; /* that were checked */
    uint64_t passed_over;   /* runs that a rerun left alone, because they were cut off */
    uint64_t without_trunk; /* the logs of branches that could not be rebuilt for want of it */
    uint64_t faulty_row;    /* after a failure: the row of /runs at fault, or UINT64_MAX */
} Findings;

/* One thread's state. It is aligned so that no two threads write to the same cache line. */
typedef struct Verifier {
    _Alignas(64) Replayer replayer;
    Findings findings;
    uint64_t row; /* the row of /runs that is being checked */
} Verifier;

typedef orr_status BatchCheck(const void *context, Verifier *verifier, uint64_t batch,
                              Error *error);

/* Checks batches 0 to `count` - 1. The lowest batch that fails gives the error, whatever the
 * timing. */
orr_status verify_pool_run(const Canonical *canonical, uint32_t threads, uint64_t count,
                           BatchCheck *check, const void *context, Findings *findings,
                           Error *error);

#endif
