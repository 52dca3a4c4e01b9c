/* Hands out a phase's chunks in their serial order, so that the work which only one lane can do
 * goes on beside the rest.
 *
 * A chunk is *planned* by lane 0, which gives it a slot and finds what it must wait for. It is then
 * *taken* and *finished* by any lane, and *applied* by lane 0, which puts its entries on the agenda
 * and so frees the slot. With time to spare lane 0 fills the next turn's outbox, and only then
 * takes chunks itself. The slots are a short ring, so that the entries stay in the cache. */
#ifndef ORRERY_ENGINE_PARALLEL_PIPELINE_H
#define ORRERY_ENGINE_PARALLEL_PIPELINE_H

#include "engine/partition.h"

typedef struct Pipeline Pipeline;

/* A chunk under way. Where two chunks have envelopes for one entity, the later waits. */
typedef struct PipelineSlot {
    _Alignas(LANES_APART) size_t chunk;
    size_t first, end; /* its items */
    size_t cut;        /* the item at which it waits for the second time, from `first` on */
    /* How many of the phase's first chunks must be finished before each of those two items. */
    size_t needed_at_first, needed_at_cut;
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

/* For the lane that has `slot`: asks whether, or waits until, the phase's first `chunks` chunks are
 * finished. They must come before its own. */
bool pipeline_has_finished(const Pipeline *pipeline, const PipelineSlot *slot, size_t chunks);
void pipeline_await(Pipeline *pipeline, const PipelineSlot *slot, size_t chunks);

/* After the phase: whether most chunks had to wait for one that ran beside them. */
bool pipeline_was_congested(const Pipeline *pipeline);

#endif
