/* Sharing out a phase in chunks of the serial order, of which any lane can take any. A chunk's
 * effects are then in order as they are. */
#ifndef ORRERY_ENGINE_PARALLEL_BY_RANGE_H
#define ORRERY_ENGINE_PARALLEL_BY_RANGE_H

#include "engine/parallel/phases.h"

typedef struct RangePhase {
    Partition *part;
    RangeFunction *function;
    uint32_t machine, routine; /* of the items, unless they are envelopes */
    size_t count, chunks;      /* `chunks` is from the functions below */
    bool is_pipelined;
    bool delivers;       /* The items are the present depth's envelopes. That needs the pipeline. */
    bool shuffles_ahead; /* The last lane first calls shuffle_ahead_make. */
    struct PhaseLanes *phases; /* by_range_run sets this */
} RangePhase;

/* How many chunks `count` items make outside a pipeline. */
size_t by_range_count_chunks(const Partition *part, size_t count);
/* The same in a pipeline, if none may have more than `most`. */
size_t by_range_count_pipelined_chunks(const Partition *part, size_t count, size_t most);

/* False if the phase fails the run. */
bool by_range_run(RangePhase *phase);

#endif
