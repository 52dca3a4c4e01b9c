/* Phases in which each entity comes at most once: steps, and the passes of turn 0 and of measures.
 * Any lane can then take any stretch of the serial order, and a stretch's effects are in order as
 * they are.
 *
 * A lane starts with chunks of its own, which it is likely to have in its cache from the last turn.
 * It then helps the others with theirs, so a slow lane or an uneven load holds nobody up. */
#include "engine/due.h"
#include "engine/parallel/phase_lanes.h"

enum { CHUNKS_A_LANE = 8 };

typedef struct RangePhase {
    Partition *part;
    PhaseLanes *phases;
    uint32_t machine, routine;
    size_t count;
    RangeJob *job;
    bool shuffles_ahead;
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

static bool run_chunk(const RangePhase *phase, uint32_t lane, size_t index)
{
    View *view = phase->phases->lanes.items[lane].view;
    Chunk *chunk = &phase->phases->chunks.items[index];
    size_t first = first_item(phase, index), end = first_item(phase, index + 1);
    chunk->lane = lane;
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        chunk->starts[kind] = journal_length(view, kind);
    phase_share_limits(view, phase->part, phase->phases->chunks.count);
    if (first < end && !phase->job(&view->part, phase->machine, first, end))
        return false;
    if (view->part.spec.layout.log != LOG_NONE)
        world_flush_log(&view->part.world);
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        chunk->effects[kind].count = journal_length(view, kind) - chunk->starts[kind];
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

static void run_lane(void *context, uint32_t lane)
{
    const RangePhase *phase = context;
    uint32_t lanes = phase->part->parallel.team->size;
    View *view = phase->phases->lanes.items[lane].view;
    view_open(view, phase->part);
    view->part.lane.interpreted = phase->routine;
    if (phase->shuffles_ahead && lane == lanes - 1)
        due_shuffle_ahead(phase->part, phase->machine, phase->count);
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < lanes; i++)
        succeeded = run_chunks_of(phase, lane, (lane + i) % lanes);
    if (!succeeded)
        phase_abort(phase->part);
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

static bool run_phase(RangePhase *phase, uint32_t routine)
{
    Partition *part = phase->part;
    Team *team = part->parallel.team;
    phase->routine = routine;
    assert(part->program->obstacles[routine].kind == OBSTACLE_NONE);
    PhaseLanes *phases = phase->phases = phase_begin(part, (size_t)team->size * CHUNKS_A_LANE);
    if (!phases || !phase_prepare_routine(part, routine))
        return false;
    for (size_t lane = 0; lane < team->size; lane++)
        phases->lanes.items[lane].next_chunk = lane * CHUNKS_A_LANE;
    team->run(team, run_lane, phase);
    for (size_t i = 0; i < phases->chunks.count; i++)
        locate_effects(phases, &phases->chunks.items[i]);
    return phase_end(part, 0);
}

bool phases_run_range(Partition *part, uint32_t machine, uint32_t routine, size_t count,
                      RangeJob *job)
{
    return run_phase(&(RangePhase){.part = part, .machine = machine, .count = count, .job = job},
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
                        .shuffles_ahead = due_plan_shuffle_ahead(part, machine)};
    runtime->due.count = 0;
    return run_phase(&phase, part->spec.machines[machine].step);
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
