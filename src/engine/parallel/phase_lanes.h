/* What the two ways of sharing out a phase have in common: by_range.c and by_owner.c.
 *
 * Both cut the phase's items into chunks, and end with each chunk's effects in serial order. Those
 * of the whole phase are then the chunks' one after another. */
#ifndef ORRERY_ENGINE_PARALLEL_PHASE_LANES_H
#define ORRERY_ENGINE_PARALLEL_PHASE_LANES_H

#include <stdatomic.h>

#include "engine/parallel/phases.h"
#include "engine/parallel/view.h"

typedef struct Chunk {
    uint32_t lane;
    size_t starts[JOURNAL_KINDS]; /* in that lane's journals, while they may still move */
    Span effects[JOURNAL_KINDS];
} Chunk;

/* A place in another lane's journal. */
typedef struct MarkCursor {
    const size_t *mark;
    const Value *words;
} MarkCursor;

typedef struct PhaseLane {
    View *view;
    /* For by_range.c. */
    atomic_size_t chunks_taken;  /* of this lane's, by any lane */
    atomic_size_t chunks_stolen; /* by other lanes */
    /* For by_owner.c. */
    ARRAY(ValueArray) buckets; /* by owner: the items of this lane's chunk */
    ARRAY(uint16_t) owners;    /* of each of those items */
    ARRAY(size_t) marks;
    ARRAY(MarkCursor) cursors; /* by owner */
    ValueArray merged[JOURNAL_KINDS];
    unsigned needs;
    char padding[LANES_APART];
} PhaseLane;

typedef struct PhaseLanes {
    ARRAY(PhaseLane) lanes; /* as many as the largest team so far */
    ARRAY(Chunk) chunks;
    struct Pipeline *pipeline; /* for by_range.c; NULL until it is needed */
    /* For delivery.c. */
    unsigned *route_needs; /* see by_owner.h; NULL until the first delivery */
    bool routes_suit_range;
    uint32_t congested_depths; /* So many more are not to go by range. */
} PhaseLanes;

/* Makes the partition's, if it has none yet. NULL if that fails the run. */
PhaseLanes *phase_lanes_find(Partition *part);
void phase_lanes_free(PhaseLanes *phases);

/* Makes ready for a phase of so many chunks. NULL if that fails the run. */
PhaseLanes *phase_begin(Partition *part, size_t chunk_count);
/* Builds what the routine's searches would, since lanes may build nothing that they share. */
bool phase_prepare_routine(Partition *part, uint32_t routine);
/* The same, for the handlers of all the partition's routes. */
bool phase_prepare_handlers(Partition *part);
/* A lane calls this before each run of items. The whole phase has at most `shares` of those. */
void phase_share_limits(View *view, const Partition *part, size_t shares);
/* Stops the other lanes, which may be running code that one thread would never have reached. */
void phase_abort(const Partition *part);
/* Folds the closed views back, and applies the chunks' effects. `consumed` is the number of
 * envelopes that the phase delivered. */
bool phase_end(Partition *part, size_t consumed);

#endif
