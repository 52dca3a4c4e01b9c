/* Hands out a phase's chunks in their serial order, so that the work which only one lane can do
 * goes on beside the rest.
 *
 * Lane 0 plans each chunk, puts its entries on the agenda once it is finished, and takes the next
 * turn's envelopes from there. Any lane executes a chunk, lane 0 when it has nothing else to do.
 * Only a few chunks are under way at a time, each in a slot of a ring, so their entries stay in the
 * cache. */
#ifndef ORRERY_ENGINE_PARALLEL_PIPELINE_H
#define ORRERY_ENGINE_PARALLEL_PIPELINE_H

#include "engine/partition.h"

typedef struct Pipeline Pipeline;

/* A chunk under way. Where two chunks have envelopes for one entity, the later waits. */
typedef struct PipelineSlot {
    _Alignas(128) size_t chunk;
    size_t first, end; /* its items */
    /* So many of the phase's chunks must be finished before the item `cut`, and before `first`. */
    size_t cut, needed_at_cut, needed_at_first;
    ValueArray agenda;       /* the chunk's own journal of that kind */
    _Atomic size_t finished; /* 1 more than the last chunk that was finished here */
} PipelineSlot;

/* NULL when memory runs out. */
Pipeline *pipeline_new(void);
void pipeline_free(Pipeline *pipeline);

/* The most envelopes that a chunk may have, which is 0 for a very large team. */
size_t pipeline_most_envelopes(uint32_t lanes);

/* Makes ready for `count` items in so many chunks. If `delivers`, they are the envelopes of the
 * present depth. Otherwise no two are of one entity. False when memory runs out. */
bool pipeline_start(Pipeline *pipeline, Partition *part, size_t count, size_t chunks,
                    bool delivers);

/* Each lane takes chunks until it gets NULL, and finishes each, even after a failure. */
PipelineSlot *pipeline_take(Pipeline *pipeline, uint32_t lane);
void pipeline_finish(Pipeline *pipeline, PipelineSlot *slot);

/* For the lane that has `slot`. Both are about the phase's first `chunks` chunks. */
bool pipeline_has_finished(const Pipeline *pipeline, const PipelineSlot *slot, size_t chunks);
void pipeline_await(Pipeline *pipeline, const PipelineSlot *slot, size_t chunks);

/* After the phase: whether most chunks had to wait for one that ran beside them. */
bool pipeline_was_congested(const Pipeline *pipeline);

#endif
