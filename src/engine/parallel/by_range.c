/* In a pipeline, the lanes take the chunks in their order. Otherwise a lane starts with chunks of
 * its own, which it is likely to have in its cache from the last turn. It then helps the others
 * with theirs, so a slow lane or an uneven load holds nobody up. It takes those from the end, so
 * that it is likely to get the same ones in each turn. */
#include "engine/parallel/by_range.h"

#include "base/compare.h"
#include "engine/parallel/phase_lanes.h"
#include "engine/parallel/pipeline.h"
#include "engine/shuffle_ahead.h"

enum { LEAST_CHUNKS_A_LANE = 8, MOST_CHUNKS_A_LANE = 64 };

size_t by_range_count_pipelined_chunks(const Partition *part, size_t count, size_t most)
{
    size_t fewest = (size_t)part->parallel.team->size * LEAST_CHUNKS_A_LANE;
    return count > fewest * most ? (count - 1) / most + 1 : fewest;
}

/* At the end of a phase, the lanes wait for the last chunk. So chunks are short, though no shorter
 * than a phase that is worth sharing out. */
size_t by_range_count_chunks(const Partition *part, size_t count)
{
    size_t lanes = part->parallel.team->size;
    int64_t each = (int64_t)(count / lanes / part->parallel_from);
    return lanes * (size_t)least(greatest(each, LEAST_CHUNKS_A_LANE), MOST_CHUNKS_A_LANE);
}

static size_t journal_length(View *view, JournalKind kind)
{
    JournalPlace place = journal_place(&view->part.lane, &view->journals, kind);
    return *place.length * place.item_words;
}

static View *open_chunk(const RangePhase *phase, uint32_t lane, Chunk *chunk)
{
    View *view = phase->phases->lanes.items[lane].view;
    chunk->lane = lane;
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        chunk->starts[kind] = journal_length(view, kind);
    phase_share_limits(view, phase->part, phase->chunks);
    return view;
}

static bool run_items(const RangePhase *phase, View *view, size_t first, size_t end)
{
    return first == end || phase->function(&view->part, phase->machine, first, end);
}

static void close_chunk(View *view, Chunk *chunk)
{
    if (view->part.spec.layout.log != LOG_NONE)
        world_flush_log(&view->part.world);
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        chunk->effects[kind].count = journal_length(view, kind) - chunk->starts[kind];
}

static bool run_chunk(const RangePhase *phase, uint32_t lane, size_t index)
{
    Chunk *chunk = &phase->phases->chunks.items[index];
    View *view = open_chunk(phase, lane, chunk);
    if (!run_items(phase, view, chunk_first_item(phase->count, phase->chunks, index),
                   chunk_first_item(phase->count, phase->chunks, index + 1)))
        return false;
    close_chunk(view, chunk);
    return true;
}

static bool run_chunks_of(const RangePhase *phase, uint32_t lane, uint32_t owner)
{
    PhaseLane *owned = &phase->phases->lanes.items[owner];
    size_t each = phase->chunks / phase->part->parallel.team->size, first = owner * each;
    for (size_t next = first; owned->chunks_taken < each && owned->chunks_taken++ < each;)
        if (!run_chunk(phase, lane, lane == owner ? next++ : first + each - ++owned->chunks_stolen))
            return false;
    return true;
}

static void run_own_chunks_first(const RangePhase *phase, uint32_t lane)
{
    uint32_t lanes = phase->part->parallel.team->size;
    assert(phase->chunks % lanes == 0);
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < lanes; i++)
        succeeded = run_chunks_of(phase, lane, (lane + i) % lanes);
    if (!succeeded)
        phase_abort(phase->part);
}

/* The items go in one call if they can, since each call starts its prefetching afresh. */
static bool run_slot_items(const RangePhase *phase, View *view, const PipelineSlot *slot)
{
    Pipeline *pipeline = phase->phases->pipeline;
    if (pipeline_has_finished(pipeline, slot, slot->needed_at_cut))
        return run_items(phase, view, slot->first, slot->end);
    pipeline_await(pipeline, slot, slot->needed_at_first);
    if (!run_items(phase, view, slot->first, slot->cut))
        return false;
    pipeline_await(pipeline, slot, slot->needed_at_cut);
    return run_items(phase, view, slot->cut, slot->end);
}

/* The entries for the agenda go to the slot's journal, which lane 0 reads while this lane goes on.
 */
static bool run_slot(const RangePhase *phase, uint32_t lane, PipelineSlot *slot)
{
    Chunk *chunk = &phase->phases->chunks.items[slot->chunk];
    View *view = open_chunk(phase, lane, chunk);
    ValueArray own = view->journals.agenda;
    view->journals.agenda = slot->agenda;
    bool succeeded = run_slot_items(phase, view, slot);
    slot->agenda = view->journals.agenda;
    view->journals.agenda = own;
    close_chunk(view, chunk);
    if (!succeeded)
        phase_abort(phase->part);
    return succeeded;
}

static void run_pipeline(const RangePhase *phase, uint32_t lane)
{
    Pipeline *pipeline = phase->phases->pipeline;
    bool succeeded = true;
    for (PipelineSlot *slot; (slot = pipeline_take(pipeline, lane));) {
        succeeded = succeeded && run_slot(phase, lane, slot);
        pipeline_finish(pipeline, slot);
    }
}

static void run_lane(void *context, uint32_t lane)
{
    const RangePhase *phase = context;
    View *view = phase->phases->lanes.items[lane].view;
    view_open(view, phase->part);
    view->part.lane.interpreted = phase->routine;
    if (phase->delivers)
        view->part.delivering = phase->part->delivering;
    if (phase->shuffles_ahead && lane == phase->part->parallel.team->size - 1)
        shuffle_ahead_make(phase->part, phase->machine, phase->count);
    (phase->is_pipelined ? run_pipeline : run_own_chunks_first)(phase, lane);
    view_close(view, phase->part);
}

static void locate_effects(const PhaseLanes *phases, Chunk *chunk)
{
    View *view = phases->lanes.items[chunk->lane].view;
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        if (chunk->effects[kind].count > 0)
            chunk->effects[kind].words =
                journal_place(&view->part.lane, &view->journals, kind).words + chunk->starts[kind];
}

static bool start_pipeline(const RangePhase *phase)
{
    PhaseLanes *phases = phase->phases;
    if (!phases->pipeline)
        phases->pipeline = pipeline_new();
    return (phases->pipeline && pipeline_start(phases->pipeline, phase->part, phase->count,
                                               phase->chunks, phase->delivers)) ||
           lane_out_of_memory(&phase->part->lane);
}

/* The pipeline notes a lack of memory in the partition's own lane, and goes on. */
bool by_range_run(RangePhase *phase)
{
    Partition *part = phase->part;
    Team *team = part->parallel.team;
    PhaseLanes *phases = phase->phases = phase_begin(part, phase->chunks);
    if (!phases || (phase->is_pipelined && !start_pipeline(phase)))
        return false;
    for (size_t lane = 0; lane < team->size; lane++)
        phases->lanes.items[lane].chunks_taken = phases->lanes.items[lane].chunks_stolen = 0;
    team->run(team, run_lane, phase);
    for (size_t i = 0; i < phase->chunks; i++)
        locate_effects(phases, &phases->chunks.items[i]);
    return phase_end(part, phase->delivers ? phase->count : 0) &&
           part->lane.failure.kind == FAILURE_NONE;
}
