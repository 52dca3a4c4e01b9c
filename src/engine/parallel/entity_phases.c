/* The phases in which each entity of a machine runs one routine, once: its steps, the passes of
 * turn 0, and a measure's pass. No two items touch one entity, so they always go by range. */
#include "engine/parallel/by_range.h"
#include "engine/parallel/phase_lanes.h"
#include "engine/shuffle_ahead.h"

/* In a pipeline, a longer chunk's entries for the agenda would not stay in the cache. */
enum { MOST_PIPELINED_ITEMS = 2048 };

static bool run_routine(RangePhase *phase, uint32_t routine)
{
    Partition *part = phase->part;
    assert(part->program->obstacles[routine].kind == OBSTACLE_NONE);
    phase->routine = routine;
    phase->is_pipelined = journals_of_routine(part->program, routine) >> JOURNAL_AGENDA & 1;
    phase->chunks = phase->is_pipelined
                        ? by_range_count_pipelined_chunks(part, phase->count, MOST_PIPELINED_ITEMS)
                        : by_range_count_chunks(part, phase->count);
    return phase_prepare_routine(part, routine) && by_range_run(phase);
}

bool phases_run_range(Partition *part, uint32_t machine, uint32_t routine, size_t count,
                      RangeFunction *function)
{
    return run_routine(
        &(RangePhase){.part = part, .machine = machine, .count = count, .function = function},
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
                        .function = step_range,
                        .shuffles_ahead = shuffle_ahead_plan(part, machine)};
    runtime->due.count = 0;
    return run_routine(&phase, part->spec.machines[machine].step);
}

/* The items are places in the order of ids. */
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
    size_t places = world_id_places(&part->world, &part->spec.layout, machine);
    return phases_run_range(part, machine, pass, places, stash_terms) ? PHASE_DONE : PHASE_FAILED;
}
