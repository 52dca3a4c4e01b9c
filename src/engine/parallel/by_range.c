/* Phases in which any lane can take any stretch of the serial order, so that a stretch's effects
 * are in order as they are. Those are steps, the passes of turn 0 and of measures, and a depth of
 * the drain in which few entities come twice.
 *
 * If the phase has nothing for the agenda, a lane starts with chunks of its own, which it is likely
 * to have in its cache from the last turn. It then helps the others with theirs, so a slow lane or
 * an uneven load holds nobody up. Otherwise the chunks go through a pipeline. */
#include <math.h>

#include "engine/parallel/phase_lanes.h"
#include "engine/parallel/pipeline.h"
#include "engine/shuffle_ahead.h"

enum { CHUNKS_A_LANE = 8 };

/* In a pipeline. A longer chunk's entries would not stay in the cache, and a shorter chunk of
 * envelopes would cost more to hand out than sorting them by owner does. */
enum { MOST_CHUNK_ITEMS = 2048, LEAST_CHUNK_ENVELOPES = 128 };
/* Lane 0 searches every envelope for repeats, and cannot keep up with more lanes than this. */
enum { MOST_DELIVERING_LANES = 4 };
/* The chance, at most, that a chunk has a recipient in common with one that runs beside it. */
#define OVERLAP_CHANCE 0.2
/* After a depth in which that was common, so many go by owner. */
enum { DEPTHS_AFTER_CONGESTION = 64 };

typedef struct RangePhase {
    Partition *part;
    PhaseLanes *phases;
    uint32_t machine, routine;
    size_t count;
    RangeJob *job;
    bool is_pipelined, delivers, shuffles_ahead;
} RangePhase;

static size_t first_item(const RangePhase *phase, size_t chunk)
{
    return phase->count * chunk / phase->phases->chunks.count;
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
    phase_share_limits(view, phase->part, phase->phases->chunks.count);
    return view;
}

static bool run_items(const RangePhase *phase, View *view, size_t first, size_t end)
{
    return first == end || phase->job(&view->part, phase->machine, first, end);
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
    if (!run_items(phase, view, first_item(phase, index), first_item(phase, index + 1)))
        return false;
    close_chunk(view, chunk);
    return true;
}

static bool run_chunks_of(const RangePhase *phase, uint32_t lane, uint32_t owner)
{
    atomic_size_t *next = &phase->phases->lanes.items[owner].next_chunk;
    size_t end = ((size_t)owner + 1) * CHUNKS_A_LANE;
    for (size_t index; *next < end && (index = (*next)++) < end;)
        if (!run_chunk(phase, lane, index))
            return false;
    return true;
}

static void run_own_chunks_first(const RangePhase *phase, uint32_t lane)
{
    uint32_t lanes = phase->part->parallel.team->size;
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < lanes; i++)
        succeeded = run_chunks_of(phase, lane, (lane + i) % lanes);
    if (!succeeded)
        phase_abort(phase->part);
}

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
                                               phases->chunks.count, phase->delivers)) ||
           lane_out_of_memory(&phase->part->lane);
}

static bool run_phase(RangePhase *phase, size_t chunks)
{
    Partition *part = phase->part;
    Team *team = part->parallel.team;
    PhaseLanes *phases = phase->phases = phase_begin(part, chunks);
    if (!phases || (phase->is_pipelined && !start_pipeline(phase)))
        return false;
    for (size_t lane = 0; lane < team->size; lane++)
        phases->lanes.items[lane].next_chunk = lane * CHUNKS_A_LANE;
    team->run(team, run_lane, phase);
    for (size_t i = 0; i < phases->chunks.count; i++)
        locate_effects(phases, &phases->chunks.items[i]);
    return phase_end(part, phase->delivers ? phase->count : 0) &&
           part->lane.failure.kind == FAILURE_NONE;
}

/* How many chunks `count` items make, if none may have more than `most`. */
static size_t count_chunks(const Partition *part, size_t count, size_t most)
{
    size_t least = (size_t)part->parallel.team->size * CHUNKS_A_LANE;
    return count > least * most ? (count - 1) / most + 1 : least;
}

static bool run_routine(RangePhase *phase, uint32_t routine)
{
    Partition *part = phase->part;
    assert(part->program->obstacles[routine].kind == OBSTACLE_NONE);
    phase->routine = routine;
    phase->is_pipelined = journals_of_routine(part->program, routine) >> JOURNAL_AGENDA & 1;
    return phase_prepare_routine(part, routine) &&
           run_phase(phase,
                     count_chunks(part, phase->is_pipelined ? phase->count : 0, MOST_CHUNK_ITEMS));
}

bool phases_run_range(Partition *part, uint32_t machine, uint32_t routine, size_t count,
                      RangeJob *job)
{
    return run_routine(&(RangePhase){.part = part, .machine = machine, .count = count, .job = job},
                       routine);
}

static bool step_range(Partition *view, uint32_t machine, size_t first, size_t end)
{
    view->runtimes[machine].due_from = first;
    view->runtimes[machine].due.count = end;
    return view->backend->run_turns(view, view->world.turn, 1);
}

bool phases_step(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    RangePhase phase = {.part = part,
                        .machine = machine,
                        .count = runtime->due.count,
                        .job = step_range,
                        .shuffles_ahead = shuffle_ahead_plan(part, machine)};
    runtime->due.count = 0;
    return run_routine(&phase, part->spec.machines[machine].step);
}

static bool deliver_range(Partition *view, uint32_t machine, size_t first, size_t end)
{
    (void)machine;
    ValueArray all = view->delivering;
    size_t width = view->spec.width;
    view->delivering =
        (ValueArray){.items = all.items + first * width, .count = (end - first) * width};
    bool succeeded = view->backend->run_turns(view, view->world.turn, 1);
    view->delivering = all;
    return succeeded;
}

/* How many chunks a depth of `count` envelopes makes, or 0 if it should go by owner. A forced
 * method takes each way by turns where the world is small, so that tests reach both. */
static size_t plan_delivery(Partition *part, size_t count)
{
    PhaseLanes *phases = part->parallel.phases;
    uint32_t lanes = part->parallel.team->size;
    size_t most = pipeline_most_envelopes(lanes);
    if (part->parallel.method == PARALLEL_PHASES && part->generation % 3 == 0 && most > 0)
        return count_chunks(part, count, most);
    if (phases->congested_depths > 0) {
        phases->congested_depths--;
        return 0;
    }
    if (lanes == 1 || lanes > MOST_DELIVERING_LANES)
        return 0;
    double apart = sqrt(OVERLAP_CHANCE * (double)part->world.live / (lanes - 1));
    size_t chunks = count_chunks(part, count, (size_t)fmax(fmin(apart, (double)most), 1));
    return count >= chunks * LEAST_CHUNK_ENVELOPES ? chunks : 0;
}

PhaseResult phase_deliver_by_range(Partition *part)
{
    RangePhase phase = {.part = part,
                        .count = part->delivering.count / part->spec.width,
                        .job = deliver_range,
                        .is_pipelined = true,
                        .delivers = true};
    size_t chunks = plan_delivery(part, phase.count);
    if (chunks == 0)
        return PHASE_DECLINED;
    if (!run_phase(&phase, chunks))
        return PHASE_FAILED;
    if (pipeline_was_congested(phase.phases->pipeline))
        phase.phases->congested_depths = DEPTHS_AFTER_CONGESTION;
    return PHASE_DONE;
}

/* The items are places in the order of ids, where a dropped entity may have left a tombstone. */
static bool stash_terms(Partition *view, uint32_t machine, size_t first, size_t end)
{
    const World *world = &view->world;
    const IdIndex *index = &world->tables[machine].id_index;
    bool can_drop = world_can_drop(&world->layout, machine);
    for (size_t place = first; place < end; place++) {
        Handle who = can_drop ? index->items[index->start + place] : (Handle)place;
        if (world_is_live(world, &world->layout, machine, who) &&
            (!lane_may_continue(&view->lane) ||
             !view->backend->run(view, view->lane.interpreted, who)))
            return false;
    }
    return true;
}

PhaseResult phases_stash_terms(Partition *part, uint32_t machine, uint32_t pass)
{
    assert(part->lane.stash.count == 0);
    if (part->program->obstacles[pass].kind != OBSTACLE_NONE)
        return PHASE_DECLINED;
    const EntityTable *table = &part->world.tables[machine];
    size_t places = world_can_drop(&part->spec.layout, machine)
                        ? table->id_index.count - table->id_index.start
                        : table->count;
    return phases_run_range(part, machine, pass, places, stash_terms) ? PHASE_DONE : PHASE_FAILED;
}
