/* Lowers an entity's routines. Each finds the entity's state, selects an event or a handler, and
 * then arms the next wake.
 *
 * Each state's dwell is emitted at most once in a routine, and every way into that state jumps to
 * it. So the code stays linear in the scenario, and nothing is looked up as it runs. */
#include "lower/lowering.h"

#define WAKE_ACTIONS                                                                               \
    (ACTION_BIT(ACTION_WAKE_AFTER) | ACTION_BIT(ACTION_WAKE_AT) | ACTION_BIT(ACTION_WAKE_NEVER))

/* Where to go for the states from `first` up to the next case's. */
typedef struct Case {
    uint32_t first;
    Label label;
} Case;

typedef ARRAY(Case) Cases;

static void add_case(Lowering *lowering, Cases *cases, uint32_t first, Label label)
{
    lowering->emitter.failed |= !array_push(cases, (Case){first, label});
}

/* A binary search, which ends with the jump to the first case, for its code to follow. */
static void emit_search(Emitter *emitter, Opcode test, const Case *cases, size_t count)
{
    if (count <= 1) {
        if (count == 1)
            emit_jump(emitter, cases[0].label);
        return;
    }
    size_t half = count / 2;
    Label lower = emit_new_label(emitter),
          upper = count - half == 1 ? cases[half].label : emit_new_label(emitter);
    emit(emitter, (PendingInstruction){.op = test, .k = cases[half].first, .target = upper});
    if (count - half > 1) {
        emit_jump(emitter, lower);
        emit_label(emitter, upper);
        emit_search(emitter, test, cases + half, count - half);
        emit_label(emitter, lower);
    }
    emit_search(emitter, test, cases, half);
}

static bool has_wakes(const Lowering *lowering)
{
    return lowering->model->regime.work != WORK_TURN;
}

static void start_routine(Lowering *lowering, uint32_t machine, bool sets_wake)
{
    Emitter *emitter = &lowering->emitter;
    emit_routine_start(emitter, machine);
    emitter->at = lowering->tree->machines[machine].at;
    lowering->machine = machine;
    lowering->may_be_frozen = lowering->model->regime.update == UPDATE_SYNC;
    lowering->first_label = emit_new_label(emitter);
    lowering->any_arm_label = 0;
    lowering->arms_wanted.count = 0;
    lowering->block =
        (BlockContext){.wake = NO_REG, .stash_mark = NO_REG, .routine_stash_mark = NO_REG};
    if (sets_wake && has_wakes(lowering)) {
        lowering->block.wake = emit_temporary(emitter);
        emit(emitter, (PendingInstruction){
                          .op = OP_MOVE, .a = lowering->block.wake, .b = emit_int(emitter, 0)});
    }
}

/* APPLY_WAKE jumps to the routine's first label, which end_routine places at its end. */
static void emit_apply_wake(Lowering *lowering)
{
    if (lowering->block.wake != NO_REG)
        emit(&lowering->emitter, (PendingInstruction){.op = OP_APPLY_WAKE,
                                                      .a = lowering->block.wake,
                                                      .target = lowering->first_label});
}

static Label arm_label(Lowering *lowering, uint32_t state)
{
    if (!has_wakes(lowering))
        return lowering->first_label;
    if (lowering->arm_labels[state] < lowering->first_label) {
        lowering->arm_labels[state] = emit_new_label(&lowering->emitter);
        lowering->emitter.failed |= !array_push(&lowering->arms_wanted, state);
    }
    return lowering->arm_labels[state];
}

static void emit_arm(Lowering *lowering, uint32_t state, Opcode arm)
{
    Emitter *emitter = &lowering->emitter;
    const Expr *dwell = lowering->tree->states[state].dwell;
    Reg mark = emitter->top;
    emit_label(emitter, lowering->arm_labels[state]);
    emit_apply_wake(lowering);
    PendingInstruction instruction = {.op = OP_DISARM};
    if (dwell) {
        instruction = (PendingInstruction){.op = arm, .a = lower_value(lowering, dwell)};
        emitter->at = dwell->at;
    }
    emit(emitter, instruction);
    emitter->top = mark;
}

static void emit_arm_for_any_state(Lowering *lowering)
{
    const Machine *machine = &lowering->machines[lowering->machine];
    Cases cases = {0};
    for (uint32_t state = machine->first_state; state < machine->first_state + machine->state_count;
         state++)
        add_case(lowering, &cases, state, arm_label(lowering, state));
    emit_search(&lowering->emitter, OP_IF_NEXT_STATE_FROM, cases.items, cases.count);
    array_free(&cases);
}

/* With `armed_in_place`, as in a step, each active state's arming has been emitted already, after
 * its events. */
static uint32_t end_routine(Lowering *lowering, bool armed_in_place)
{
    Emitter *emitter = &lowering->emitter;
    if (lowering->any_arm_label) {
        emit_label(emitter, lowering->any_arm_label);
        emit_arm_for_any_state(lowering);
    }
    for (size_t i = 0; i < lowering->arms_wanted.count; i++) {
        uint32_t state = lowering->arms_wanted.items[i];
        if (!armed_in_place || lowering->model->schema.states[state].passive)
            emit_arm(lowering, state, OP_REARM);
    }
    emit_label(emitter, lowering->first_label);
    lower_staging_end(lowering);
    return emit_routine_end(emitter);
}

static Label any_arm_label(Lowering *lowering)
{
    if (has_wakes(lowering) && !lowering->any_arm_label)
        lowering->any_arm_label = emit_new_label(&lowering->emitter);
    return has_wakes(lowering) ? lowering->any_arm_label : lowering->first_label;
}

/* `present` is the entity's state, if that is known. */
static void lower_to(Lowering *lowering, const Expr *to, uint32_t present)
{
    Emitter *emitter = &lowering->emitter;
    if (to->kind == EXPR_IF) {
        Label otherwise = emit_new_label(emitter);
        lower_branch(lowering, to->args[0], false, otherwise);
        lower_to(lowering, to->args[1], present);
        emit_label(emitter, otherwise);
        lower_to(lowering, to->args[2], present);
        return;
    }
    bool is_known = to->kind == EXPR_LITERAL;
    if (!is_known || to->value.i != present) {
        Reg state = lower_value(lowering, to);
        Label past = emit_new_label(emitter);
        lower_stage_state(lowering, state, past);
        if (lowering->may_be_frozen || lowering->machines[lowering->machine].is_sync)
            emit(emitter, (PendingInstruction){.op = OP_SET_NEXT_STATE, .a = state});
        lower_write(lowering, (PendingInstruction){.op = OP_SET_STATE, .a = state},
                    emit_int(emitter, true));
        emit_label(emitter, past);
    }
    lower_entry(lowering, present, is_known ? (uint32_t)to->value.i : NO_STATE);
    emit_jump(emitter,
              is_known ? arm_label(lowering, (uint32_t)to->value.i) : any_arm_label(lowering));
}

static void lower_body(Lowering *lowering, const Action *actions)
{
    lowering->block.may_batch =
        lowering->model->regime.batching && count_actions(actions, ACTION_BIT(ACTION_SEND)) > 1;
    lower_actions(lowering, actions);
}

void lower_choice(Lowering *lowering, const Choice *choice, uint32_t state)
{
    Emitter *emitter = &lowering->emitter;
    Reg mark = emitter->top;
    emit(emitter, (PendingInstruction){.op = state == NO_STATE ? OP_COUNT_DELIVERED : OP_LOG_EVENT,
                                       .k = choice->event});
    lower_body(lowering, choice->actions);
    if (choice->to)
        lower_to(lowering, choice->to, state);
    else
        emit_jump(emitter, lowering->block.on_return);
    emitter->top = mark;
}

static bool sets_wake(const Selection *selection)
{
    for (uint32_t i = 0; selection && i < selection->choice_count; i++)
        if (count_actions(selection->choices[i].actions, WAKE_ACTIONS))
            return true;
    return false;
}

static void lower_state(Lowering *lowering, Case state)
{
    emit_label(&lowering->emitter, state.label);
    lower_stage_present_state(lowering, state.first);
    lower_time_out(lowering, state.first);
    lowering->block.on_return = arm_label(lowering, state.first);
    lower_selection(lowering, &lowering->tree->states[state.first].events, state.first);
    if (has_wakes(lowering))
        emit_arm(lowering, state.first, OP_ARM);
    else
        emit_jump(&lowering->emitter, lowering->first_label);
}

uint32_t lower_step(Lowering *lowering, uint32_t machine)
{
    const Machine *declared = &lowering->machines[machine];
    Cases active = {0};
    bool overrides = false;
    for (uint32_t state = declared->first_state;
         state < declared->first_state + declared->state_count; state++) {
        if (!lowering->model->schema.states[state].passive)
            add_case(lowering, &active, state, emit_new_label(&lowering->emitter));
        overrides |= sets_wake(&lowering->tree->states[state].events);
    }
    if (active.count == 0)
        return 0;
    start_routine(lowering, machine, overrides);
    lowering->may_be_frozen |= declared->is_sync;
    lower_staging_start(lowering);
    lower_recheck_capacities(lowering);
    emit_search(&lowering->emitter, OP_IF_STATE_FROM, active.items, active.count);
    for (size_t i = 0; i < active.count; i++)
        lower_state(lowering, active.items[i]);
    array_free(&active);
    return end_routine(lowering, true);
}

/* Emits the search that jumps to the present state's group of handlers, or to `others` if it has
 * none. */
static void search_groups(Lowering *lowering, const RouteCode *code, Label first_group,
                          Label others)
{
    const Machine *machine = &lowering->machines[lowering->machine];
    Cases cases = {0};
    uint32_t next = machine->first_state;
    for (uint32_t i = 0; i < code->group_count; i++) {
        if (next < code->groups[i].state)
            add_case(lowering, &cases, next, others);
        add_case(lowering, &cases, code->groups[i].state, first_group + i);
        next = code->groups[i].state + 1;
    }
    if (next < machine->first_state + machine->state_count)
        add_case(lowering, &cases, next, others);
    emit_search(&lowering->emitter, OP_IF_STATE_FROM, cases.items, cases.count);
    array_free(&cases);
}

static void lower_group(Lowering *lowering, Label label, const Selection *handlers)
{
    emit_label(&lowering->emitter, label);
    if (handlers)
        lower_selection(lowering, handlers, NO_STATE);
    emit(&lowering->emitter, (PendingInstruction){.op = OP_COUNT_UNHANDLED});
}

/* Ends a handler with no `to`, or on_create. The entity keeps its wake unless set_next_wake asked
 * for another. */
static uint32_t end_with_wake_as_it_is(Lowering *lowering)
{
    emit_label(&lowering->emitter, lowering->block.on_return);
    lower_end_if_waiting(lowering);
    emit_apply_wake(lowering);
    emit(&lowering->emitter, (PendingInstruction){.op = OP_END});
    return end_routine(lowering, false);
}

uint32_t lower_delivery(Lowering *lowering, uint32_t route)
{
    Emitter *emitter = &lowering->emitter;
    const RouteCode *code = &lowering->tree->routes[route];
    bool overrides = sets_wake(code->fallback);
    for (uint32_t i = 0; i < code->group_count; i++)
        overrides |= sets_wake(&code->groups[i].handlers);
    start_routine(lowering, lowering->model->schema.routes[route].recipient, overrides);
    lowering->block.on_return = emit_new_label(emitter);
    Label others = emit_new_label(emitter), first_group = others + 1;
    for (uint32_t i = 0; i < code->group_count; i++)
        emit_new_label(emitter);
    lower_recheck_capacities(lowering);
    search_groups(lowering, code, first_group, others);
    for (uint32_t i = 0; i < code->group_count; i++)
        lower_group(lowering, first_group + i, &code->groups[i].handlers);
    lower_group(lowering, others, code->fallback);
    return end_with_wake_as_it_is(lowering);
}

uint32_t lower_on_create(Lowering *lowering, uint32_t machine)
{
    const Action *actions = lowering->tree->machines[machine].on_create;
    if (!actions)
        return 0;
    start_routine(lowering, machine, count_actions(actions, WAKE_ACTIONS));
    /* The spawner may be the step of a sync machine. */
    lowering->may_be_frozen |= lowering->has_sync_machine && lowering->is_spawned[machine];
    lowering->block.on_return = emit_new_label(&lowering->emitter);
    lower_body(lowering, actions);
    return end_with_wake_as_it_is(lowering);
}

uint32_t lower_arm(Lowering *lowering, uint32_t machine)
{
    if (!has_wakes(lowering))
        return 0;
    start_routine(lowering, machine, false);
    lower_entry(lowering, NO_STATE, NO_STATE);
    any_arm_label(lowering);
    return end_routine(lowering, false);
}

uint32_t lower_on_hold(Lowering *lowering, uint32_t state)
{
    const Action *actions = lowering->tree->states[state].on_hold;
    start_routine(lowering, lowering->model->schema.states[state].machine, true);
    emit(&lowering->emitter, (PendingInstruction){.op = OP_SAVED_WAKE, .a = lowering->block.wake});
    if (actions)
        lower_recheck_capacities(lowering);
    lowering->block.on_return = arm_label(lowering, state);
    lower_body(lowering, actions);
    emit_jump(&lowering->emitter, lowering->block.on_return);
    return end_routine(lowering, false);
}

uint32_t lower_transition(Lowering *lowering, uint32_t state, const Expr *to)
{
    start_routine(lowering, lowering->model->schema.states[state].machine, false);
    lower_recheck_capacities(lowering);
    lower_to(lowering, to, state);
    return end_routine(lowering, false);
}

/* A new entity's cells are zero already. */
static bool needs_writing(const Expr *initial)
{
    return initial && !(initial->kind == EXPR_LITERAL && initial->value.i == 0);
}

static void lower_initial(Lowering *lowering, const Expr *initial, Opcode op, uint32_t field)
{
    Emitter *emitter = &lowering->emitter;
    Label past = emit_new_label(emitter);
    if (lowering->is_spawned[lowering->machine] ||
        lowering->model->populations[lowering->machine].from_file)
        emit(emitter, (PendingInstruction){.op = OP_IF_SUPPLIED, .k = field, .target = past});
    Reg value = lower_value(lowering, initial);
    if (op == OP_INIT_FIELD && lowering->model->schema.fields[field].axis)
        op = OP_INIT_COORDINATE;
    emitter->at = initial->at;
    emit(emitter, (PendingInstruction){.op = op, .a = value, .k = field});
    emit_label(emitter, past);
    emitter->top = 0;
}

uint32_t lower_init(Lowering *lowering, uint32_t machine)
{
    const Machine *declared = &lowering->machines[machine];
    const MachineCode *code = &lowering->tree->machines[machine];
    bool needed = code->initial_state != NULL;
    for (uint32_t i = 0; i < declared->field_count; i++)
        needed |= needs_writing(code->initial[i]);
    if (!needed)
        return 0;
    start_routine(lowering, machine, false);
    for (uint32_t i = 0; i < declared->field_count; i++)
        if (needs_writing(code->initial[i]))
            lower_initial(lowering, code->initial[i], OP_INIT_FIELD, declared->first_field + i);
    if (code->initial_state)
        lower_initial(lowering, code->initial_state, OP_INIT_STATE, STATE_COLUMN);
    return end_routine(lowering, false);
}
