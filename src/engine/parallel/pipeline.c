#include "engine/parallel/pipeline.h"

#include <stdatomic.h>

#include "engine/parallel/phase_lanes.h"
#include "engine/parallel/repeats.h"

struct Pipeline {
    Partition *part;
    Team *team;
    size_t count, chunks;
    bool delivers;
    PipelineSlot *slots;
    size_t slot_count;

    /* Counts of chunks. */
    _Alignas(LANES_APART) atomic_size_t planned;
    _Alignas(LANES_APART) atomic_size_t taken;

    /* The rest is lane 0's. */
    _Alignas(LANES_APART) size_t applied;
    size_t congested; /* chunks that need one that is likely to be still running */
    Repeats repeats;
};

Pipeline *pipeline_new(void)
{
    return allocate_apart(1, sizeof(Pipeline));
}

static void free_slots(Pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->slot_count; i++)
        array_free(&pipeline->slots[i].agenda);
    free(pipeline->slots);
}

void pipeline_free(Pipeline *pipeline)
{
    if (pipeline)
        free_slots(pipeline);
    free(pipeline);
}

/* The other lanes must have enough to go on with while lane 0 executes a chunk. */
static size_t count_slots(uint32_t lanes)
{
    return 3 * (size_t)lanes;
}

size_t pipeline_most_envelopes(uint32_t lanes)
{
    return REPEATS_REACH / count_slots(lanes);
}

bool pipeline_start(Pipeline *pipeline, Partition *part, size_t count, size_t chunks, bool delivers)
{
    pipeline->part = part;
    pipeline->team = part->parallel.team;
    pipeline->count = count;
    pipeline->chunks = chunks;
    pipeline->delivers = delivers;
    pipeline->planned = pipeline->taken = pipeline->applied = pipeline->congested = 0;
    size_t slot_count = count_slots(pipeline->team->size);
    if (pipeline->slot_count != slot_count) {
        free_slots(pipeline);
        pipeline->slots = allocate_apart(slot_count, sizeof(PipelineSlot));
        pipeline->slot_count = pipeline->slots ? slot_count : 0;
    }
    for (size_t i = 0; i < pipeline->slot_count; i++)
        atomic_init(&pipeline->slots[i].finished, 0);
    return pipeline->slots != NULL;
}

static PipelineSlot *slot_of(const Pipeline *pipeline, size_t chunk)
{
    return &pipeline->slots[chunk % pipeline->slot_count];
}

static size_t first_item(const Pipeline *pipeline, size_t chunk)
{
    return chunk_first_item(pipeline->count, pipeline->chunks, chunk);
}

static bool is_finished(const Pipeline *pipeline, size_t chunk)
{
    return slot_of(pipeline, chunk)->finished > chunk;
}

static void await_chunk(Pipeline *pipeline, size_t chunk)
{
    pipeline->team->await(pipeline->team, &slot_of(pipeline, chunk)->finished, chunk + 1);
}

/* The chunks before this one had left the ring when the slot's was planned. */
static size_t oldest_beside(const Pipeline *pipeline, const PipelineSlot *slot)
{
    return slot->chunk < pipeline->slot_count ? 0 : slot->chunk + 1 - pipeline->slot_count;
}

bool pipeline_has_finished(const Pipeline *pipeline, const PipelineSlot *slot, size_t chunks)
{
    size_t chunk = oldest_beside(pipeline, slot);
    while (chunk < chunks && is_finished(pipeline, chunk))
        chunk++;
    return chunk >= chunks;
}

void pipeline_await(Pipeline *pipeline, const PipelineSlot *slot, size_t chunks)
{
    for (size_t chunk = oldest_beside(pipeline, slot); chunk < chunks; chunk++)
        await_chunk(pipeline, chunk);
}

/* A chunk waits at most twice. The wait for the latest chunk that it needs is the likeliest to be
 * long, so it is put off until the first envelope that needs it. What the envelopes before that one
 * need is awaited at the start. */
static void plan_waits(Pipeline *pipeline, PipelineSlot *slot)
{
    const Partition *part = pipeline->part;
    RepeatSearch search = {.envelopes = (const Entry *)part->delivering.items,
                           .width = part->spec.width,
                           .oldest = first_item(pipeline, pipeline->applied),
                           .next = slot->first,
                           .end = slot->end};
    for (Repeat repeat; repeats_find(&pipeline->repeats, &search, &repeat);) {
        if (repeat.earlier >= slot->first ||
            repeat.earlier < first_item(pipeline, slot->needed_at_cut))
            continue;
        slot->cut = repeat.place;
        slot->needed_at_first = slot->needed_at_cut;
        slot->needed_at_cut = slot->chunk;
        while (repeat.earlier < first_item(pipeline, slot->needed_at_cut - 1))
            slot->needed_at_cut--;
    }
    pipeline->congested +=
        slot->needed_at_cut > 0 && slot->needed_at_cut + pipeline->team->size > slot->chunk + 1;
}

static void plan_next(Pipeline *pipeline)
{
    size_t chunk = pipeline->planned;
    PipelineSlot *slot = slot_of(pipeline, chunk);
    slot->chunk = chunk;
    slot->cut = slot->first = first_item(pipeline, chunk);
    slot->end = first_item(pipeline, chunk + 1);
    slot->needed_at_cut = slot->needed_at_first = slot->agenda.count = 0;
    if (pipeline->delivers)
        plan_waits(pipeline, slot);
    pipeline->team->announce(pipeline->team, &pipeline->planned, chunk + 1);
}

/* If memory runs out the run has failed, but the chunks must still go round. */
static void apply_next(Pipeline *pipeline)
{
    const ValueArray *journal = &slot_of(pipeline, pipeline->applied++)->agenda;
    if (pipeline->part->lane.failure.kind == FAILURE_NONE)
        journal_apply(pipeline->part, JOURNAL_AGENDA, (Span){journal->items, journal->count});
}

/* Lane 0 takes only a chunk that is planned, since no other lane would plan one for it. */
static PipelineSlot *lead(Pipeline *pipeline)
{
    while (pipeline->applied < pipeline->chunks) {
        size_t planned = pipeline->planned, taken;
        if (planned < pipeline->chunks && planned < pipeline->applied + pipeline->slot_count)
            plan_next(pipeline);
        else if (is_finished(pipeline, pipeline->applied))
            apply_next(pipeline);
        else if (next_outbox_fill(pipeline->part))
            continue;
        else if ((taken = pipeline->taken) >= planned)
            await_chunk(pipeline, pipeline->applied);
        else if (atomic_compare_exchange_strong(&pipeline->taken, &taken, taken + 1))
            return slot_of(pipeline, taken);
    }
    return NULL;
}

PipelineSlot *pipeline_take(Pipeline *pipeline, uint32_t lane)
{
    if (lane == 0)
        return lead(pipeline);
    size_t chunk = pipeline->taken++;
    if (chunk >= pipeline->chunks)
        return NULL;
    pipeline->team->await(pipeline->team, &pipeline->planned, chunk + 1);
    return slot_of(pipeline, chunk);
}

void pipeline_finish(Pipeline *pipeline, PipelineSlot *slot)
{
    pipeline->team->announce(pipeline->team, &slot->finished, slot->chunk + 1);
}

bool pipeline_was_congested(const Pipeline *pipeline)
{
    return 4 * pipeline->congested > 3 * pipeline->chunks;
}
