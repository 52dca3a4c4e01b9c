/* The interpreter. Each operation ends in a jump of its own to the next, which a CPU predicts far
 * better than one shared switch. */
#include "engine/interpreter.h"

#include <string.h>

#include "engine/ops/all.h"
#include "engine/turn_loop.h"
#include "engine/warp/conservative_pass.h"

#define AS_LABEL(name, traits) &&at_##name,
#define AS_CASE(name, traits)                                                                      \
    at_##name : switch (op_##name(&frame, &registers[at->a], &registers[at->b], &registers[at->c], \
                                  &registers[at->d], at->k, (uint32_t)(at - code)))                \
    {                                                                                              \
    case FLOW_NEXT: at++; goto *LABELS[at->op];                                                    \
    case FLOW_JUMP:                                                                                \
        if (!lane_may_continue(&part->lane))                                                       \
            goto failed;                                                                           \
        at = code + at->target;                                                                    \
        goto *LABELS[at->op];                                                                      \
    case FLOW_END: return true;                                                                    \
    case FLOW_FAIL: goto failed;                                                                   \
    }

/* NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity) */
static bool interpret(Partition *part, uint32_t routine, Handle self, const Entry *envelope)
{
    static const void *const LABELS[] = {OPERATIONS(AS_LABEL)};
    const Instruction *code = part->program->code;
    const Instruction *at = code + part->program->routines[routine].start;
    Value *registers = part->lane.registers;
    Frame frame =
        frame_open(part, &part->spec, part->program->routines[routine].machine, self, envelope);
    goto *LABELS[at->op];
    OPERATIONS(AS_CASE)
failed:
    return partition_locate_failure(part, (uint32_t)(at - code), frame.machine, self);
}

/* All routines use the same temporaries. While a spawned child's code runs, the values that its
 * spawner had in them are kept on the stash. */
static bool run(Partition *part, uint32_t routine, Handle self)
{
    if (part->lane.spawn_depth == 0)
        return interpret(part, routine, self, NULL);
    size_t mark = part->lane.stash.count, count = part->program->temporary_count;
    if (!array_reserve(&part->lane.stash, mark + count))
        return lane_out_of_memory(&part->lane);
    memcpy(part->lane.stash.items + mark, part->lane.registers, count * sizeof(Value));
    part->lane.stash.count += count;
    bool ran = interpret(part, routine, self, NULL);
    memcpy(part->lane.registers, part->lane.stash.items + mark, count * sizeof(Value));
    part->lane.stash.count = mark;
    return ran;
}

static inline bool interpret_chosen(Partition *part, Handle self, const Entry *envelope)
{
    return interpret(part, part->lane.interpreted, self, envelope);
}

ALWAYS_INLINE bool step_machines(Partition *part, const Specialization *spec)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        if (!spec->has_agents && part->runtimes[machine].due.count == 0)
            continue;
        part->lane.interpreted = spec->machines[machine].step;
        if (!turn_step_due(part, spec, machine, interpret_chosen, NULL))
            return false;
    }
    return true;
}

ALWAYS_INLINE bool deliver(Partition *part, const Specialization *spec, const Entry *envelope)
{
    uint32_t route = envelope_route(envelope);
    part->lane.interpreted = spec->routes[route].deliver;
    return turn_deliver(part, spec, route, envelope, interpret_chosen);
}

ALWAYS_INLINE bool step_one(Partition *part, const Specialization *spec, uint32_t machine,
                            uint32_t row)
{
    return interpret(part, spec->machines[machine].step,
                     world_handle(&part->world, &spec->layout, machine, row), NULL);
}

ALWAYS_INLINE bool run_known(Partition *part, uint32_t routine, Handle self)
{
    return run(part, routine, self);
}

static bool open_turn(Partition *part, int64_t until, bool *opened)
{
    return turn_open(part, &part->spec, until, opened);
}

static bool execute_turn(Partition *part)
{
    return turn_execute(part, &part->spec);
}

static bool run_turns(Partition *part, int64_t until, int64_t effort)
{
    return turn_loop(part, &part->spec, until, effort);
}

static bool drain(Partition *part, int64_t depth)
{
    uint32_t step = part->lane.interpreted;
    bool drained = turn_drain(part, &part->spec, depth);
    part->lane.interpreted = step;
    return drained;
}

static bool spawn(Partition *part, uint32_t site, uint32_t machine, bool instant, Handle *child)
{
    return spawn_entity(part, &part->spec, part->backend->run, site, machine, instant, child);
}

static bool create(Partition *part, uint32_t machine, size_t first, size_t end, bool admits)
{
    return population_create_range(part, &part->spec, part->backend->run, machine, first, end,
                                   admits);
}

bool interpreter_step_one(Partition *part, uint32_t machine, Handle who)
{
    if (part->spec.regime.work != WORK_TURN) { /* a step expects its wake to have come */
        int64_t *wake = &part->world.tables[machine].wake[handle_row(who)];
        wake_cancel(part, *wake);
        *wake = part->world.turn;
    }
    return run(part, part->spec.machines[machine].step, who) && drain(part, 0) &&
           (!part->spec.has_resources || resources_settle(part));
}

ALWAYS_INLINE void speculate(WarpLane *lane, Partition *view, const Specialization *spec,
                             Entry *entry, bool is_direct)
{
    uint32_t tag = entry_tag(entry), index = tag & TAG_INDEX;
    uint32_t routine = tag & TAG_WAKE ? spec->machines[index].step : spec->routes[index].deliver;
    const RoutineWrites *writes = &view->program->writes[routine];
    view->lane.interpreted = routine;
    if (!is_direct && spec->has_agents && spec->machines[tag_machine(spec, tag)].is_agent)
        warp_speculate_agent(lane, event_of_entry(entry));
    else if (tag & TAG_WAKE)
        warp_step(lane, view, spec, index, entry, is_direct, writes, interpret_chosen);
    else
        warp_deliver(lane, view, spec, index, entry, is_direct, writes, interpret_chosen);
}

static void run_warp_pass(WarpLane *lane, bool is_first)
{
    warp_pass(lane, &lane->part->spec, is_first);
}

static void run_conservative_pass(WarpLane *lane)
{
    conservative_pass(lane, &lane->part->spec);
}

const Backend INTERPRETER = {
    run, run_turns, drain, spawn, create, run_warp_pass, run_conservative_pass};
