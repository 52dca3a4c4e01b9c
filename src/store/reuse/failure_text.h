/* A failure's text names places in the scenario, which a new comment moves. A reused run must have
 * the text that executing it would give now. */
#ifndef ORRERY_STORE_REUSE_FAILURE_TEXT_H
#define ORRERY_STORE_REUSE_FAILURE_TEXT_H

#include "base/buffer.h"
#include "job/scenario_tree.h"

typedef struct MovedPlace {
    const char *before, *now; /* as FILE:LINE:COLUMN; `now` is NULL if it cannot be told */
} MovedPlace;

/* Start with `(FailureRewriter){.from = old, .to = current}`. The trees must have the same hash. */
typedef struct FailureRewriter {
    const ScenarioTree *from, *to;
    ARRAY(MovedPlace) places; /* those met so far, which are few however many runs failed */
    Buffer text;
    Arena arena;
} FailureRewriter;

/* Sets `rewritten`, which lasts until the next call, or makes it NULL if a place cannot be told. */
orr_status failure_rewrite(FailureRewriter *rewriter, const char *failure, const char **rewritten,
                           Error *error);
void failure_rewriter_free(FailureRewriter *rewriter);

#endif
