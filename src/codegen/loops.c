#include "codegen/loops.h"

#include "engine/due.h"

/* A longer step gains little from a kernel, which compiles it a second time. */
enum { LONGEST_KERNEL_STEP = 400, LONGEST_UNROLLED_BODY = 24 };

/* Whether the operation's time has a small bound, or follows an entity's degree. */
static bool is_quick(Opcode op)
{
    /* clang-format off */
    switch (op) {
    NUMBER_OPERATIONS(AS_CASE_LABEL) FLOW_OPERATIONS(AS_CASE_LABEL) READ_OPERATIONS(AS_CASE_LABEL)
    AGGREGATE_OPERATIONS(AS_CASE_LABEL) TABLE_OPERATIONS(AS_CASE_LABEL)
    LINK_READ_OPERATIONS(AS_CASE_LABEL)
    case OP_SET_INT: case OP_SET_FLOAT: case OP_SET_BOOL: case OP_SET_STATE: case OP_SET_NEXT_STATE:
    case OP_INCREASE_INT: case OP_DECREASE_INT: case OP_INCREASE_FLOAT: case OP_DECREASE_FLOAT:
    case OP_STAGE: case OP_STORE_STAGED: case OP_DEFER: case OP_LOG_EVENT: case OP_BUFFER_AT:
    case OP_SEND_NOW: case OP_SEND_LATER: case OP_SEND_JOINING: case OP_SET_PAYLOAD:
    case OP_STAGE_STATE: case OP_STORE_STAGED_STATE: case OP_SHORTEST_WAY: case OP_GET_PACKED:
        return true;
    DRAW_OPERATIONS(AS_CASE_LABEL) return op != OP_SAMPLE_ENTITIES;
    LOOP_OPERATIONS(AS_CASE_LABEL) return op != OP_STASH_STATE;
    default: return false;
    }
    /* clang-format on */
}

static bool closes_loop(const Program *program, uint32_t site)
{
    return OPCODES[program->code[site].op].traits & OP_JUMPS && program->code[site].target <= site;
}

static bool goes_over_stored_members(Opcode op)
{
    return op == OP_NEXT_ENTITY || op == OP_NEXT_NEIGHBOR || op == OP_NEXT_ELEMENT ||
           op == OP_NEXT_REFERRER || op == OP_NEXT_STASHED || op == OP_NEXT_LINK ||
           op == OP_NEXT_LINKED || op == OP_NEXT_BUFFERED || op == OP_NEXT_NEARBY;
}

bool loop_may_run_long(const Program *program, uint32_t site)
{
    if (!closes_loop(program, site))
        return false;
    for (uint32_t at = program->code[site].target; at < site; at++)
        if (closes_loop(program, at) || !is_quick(program->code[at].op))
            return true;
    return !goes_over_stored_members(program->code[site].op);
}

bool opens_long_pass(const Instruction *instruction)
{
    Opcode op = instruction->op;
    return op == OP_OPEN_ENTITIES || op == OP_OPEN_ELEMENTS || op == OP_OPEN_REFERRERS ||
           op == OP_OPEN_STASH || op == OP_OPEN_BUFFER;
}

bool updates_float(const Instruction *instruction)
{
    Opcode op = instruction->op;
    return instruction->a == instruction->b &&
           (op == OP_ADD_FLOAT || op == OP_SUBTRACT_FLOAT || op == OP_MULTIPLY_FLOAT ||
            op == OP_MIN_FLOAT || op == OP_MAX_FLOAT);
}

RegisterSet running_totals(const Program *program, const Routine *routine)
{
    RegisterSet totals = 0;
    uint32_t loop_start = routine->end;
    for (uint32_t site = routine->end; site-- > routine->start;) {
        const Instruction *at = &program->code[site];
        if (closes_loop(program, site) && at->target < loop_start)
            loop_start = at->target;
        if (site >= loop_start && updates_float(at) && at->a < 64)
            totals |= (RegisterSet)1 << at->a;
    }
    return totals;
}

static bool is_jumped_to(const Program *program, const Routine *routine, uint32_t site)
{
    for (uint32_t at = routine->start; at < routine->end; at++)
        if (OPCODES[program->code[at].op].traits & OP_JUMPS && program->code[at].target == site)
            return true;
    return false;
}

/* A jump to the loop could bring another entity than the `self` that is loaded just before it. */
bool opens_loop_over_stencil(const Program *program, const Routine *routine, uint32_t site)
{
    const Instruction *open = &program->code[site];
    return open->op == OP_OPEN_NEIGHBORS && open[-1].op == OP_SELF && open[-1].a == open->c &&
           !is_jumped_to(program, routine, site) && open->target - site <= LONGEST_UNROLLED_BODY &&
           !loop_may_run_long(program, open->target);
}

/* With rows that are not in order, a kernel gains only by knowing the stencil. */
static bool order_suits_kernel(const Model *model, const Specialization *spec, uint32_t machine)
{
    const MachineProgram *program = &model->program->machines[machine];
    if (due_is_everyone_in_order(spec, machine))
        return spec->regime.delivery != DELIVERY_STEP || program->steps_commute;
    return program->stencil && program->footprint.reads_grid &&
           spec->regime.delivery != DELIVERY_STEP && !world_can_drop(&spec->layout, machine);
}

bool step_suits_kernel(const Model *model, const Specialization *spec, uint32_t machine)
{
    const Program *program = model->program;
    const Routine *step = &program->routines[program->machines[machine].step];
    if (!order_suits_kernel(model, spec, machine) || step->end - step->start > LONGEST_KERNEL_STEP)
        return false;
    for (uint32_t site = step->start; site < step->end; site++)
        if (!is_quick(program->code[site].op) ||
            (closes_loop(program, site) && program->code[site].op != OP_NEXT_NEIGHBOR))
            return false;
    return true;
}

static bool is_staged(const Program *program, uint32_t field)
{
    for (uint32_t i = 0; i < program->staged_count; i++)
        if (program->staged[i] == field)
            return true;
    return false;
}

static bool is_memoized(Opcode op)
{
    return op == OP_MEMOIZED || op == OP_MEMOIZED_PRODUCT || op == OP_MEMOIZED_RATIO;
}

bool steps_are_independent(const Model *model, const Specialization *spec, uint32_t machine)
{
    const Program *program = model->program;
    uint32_t step = program->machines[machine].step;
    const RoutineEffects *effects = &program->effects[step];
    for (uint32_t site = program->routines[step].start; site < program->routines[step].end; site++)
        if (is_memoized(program->code[site].op))
            return false;
    for (const Effect *effect = effects->items; effect < effects->items + effects->count; effect++)
        if ((effect->kind == EFFECT_WRITE_STATE && !program->machines[machine].stages_state) ||
            (effect->kind == EFFECT_WRITE_FIELD && !is_staged(program, effect->subject)))
            return false;
    return spec->layout.log == LOG_NONE && program->machines[machine].steps_commute;
}
