/* Lowers actions: writes, branches, loops, sends, spawns and wakes. */
#include "lower/lowering.h"
#include "model/network.h"

void lower_write(Lowering *lowering, PendingInstruction write, Reg wanted)
{
    Emitter *emitter = &lowering->emitter;
    if (!lowering->may_be_frozen) {
        emit(emitter, write);
        return;
    }
    Label past = emit_new_label(emitter);
    emit(emitter,
         (PendingInstruction){
             .op = OP_DEFER, .a = write.a, .b = wanted, .k = lowering->machine, .target = past});
    emit(emitter, write);
    emit_label(emitter, past);
}

static Opcode write_opcode(ActionKind kind, const Field *field)
{
    static const Opcode SETS[] = {[TYPE_INT] = OP_SET_INT,
                                  [TYPE_FLOAT] = OP_SET_FLOAT,
                                  [TYPE_BOOL] = OP_SET_BOOL,
                                  [TYPE_ENUM] = OP_SET_INT,
                                  [TYPE_ENTITY] = OP_SET_REFERENCE};
    if (field->axis)
        return kind == ACTION_SET   ? OP_SET_COORDINATE
               : kind == ACTION_ADD ? OP_INCREASE_COORDINATE
                                    : OP_DECREASE_COORDINATE;
    TypeKind type = field->type.kind;
    switch (kind) {
    case ACTION_SET: return SETS[type];
    case ACTION_ADD: return type == TYPE_FLOAT ? OP_INCREASE_FLOAT : OP_INCREASE_INT;
    case ACTION_SUBTRACT: return type == TYPE_FLOAT ? OP_DECREASE_FLOAT : OP_DECREASE_INT;
    case ACTION_PUSH: return OP_PUSH;
    case ACTION_POP_FIRST: return OP_POP_FIRST;
    case ACTION_POP_LAST: return OP_POP_LAST;
    case ACTION_REMOVE: return OP_REMOVE;
    case ACTION_INSERT: return OP_INSERT;
    case ACTION_SET_ELEMENT: return OP_SET_ELEMENT;
    case ACTION_ADD_TO_ELEMENT: return OP_INCREASE_ELEMENT;
    case ACTION_SUBTRACT_FROM_ELEMENT: return OP_DECREASE_ELEMENT;
    default: return OP_CLEAR;
    }
}

static bool is_sole_write(const Lowering *lowering, const Action *action)
{
    return lowering->may_be_frozen && action->kind == ACTION_SET &&
           lowering->writes_per_turn[action->index] == 1;
}

/* A field's only write of a turn need not wait for the commit unless it changes the value. */
static Reg is_worth_deferring(Lowering *lowering, const Action *action, Reg value)
{
    Emitter *emitter = &lowering->emitter;
    if (!is_sole_write(lowering, action))
        return emit_int(emitter, true);
    Reg mark = emitter->top, held = lower_own_field(lowering, action->index);
    return emit_value(emitter, mark,
                      (PendingInstruction){.op = OP_UNEQUAL_INT, .b = held, .c = value});
}

static void lower_own_write(Lowering *lowering, const Action *action)
{
    Reg position = action->position ? lower_value(lowering, action->position) : NO_REG;
    Reg value =
        action->value ? lower_value(lowering, action->value) : emit_int(&lowering->emitter, 0);
    Opcode op = write_opcode(action->kind, &lowering->model->schema.fields[action->index]);
    Emitter *emitter = &lowering->emitter;
    Label past = emit_new_label(emitter);
    emitter->at = action->at;
    if (action->position) {
        lowering->program->edits_elements = true;
        lower_write(lowering, (PendingInstruction){OP_SELECT_ELEMENT, .a = position},
                    emit_int(emitter, true));
    }
    lower_stage(lowering, action, value, past);
    lower_write(lowering, (PendingInstruction){.op = op, .a = value, .k = action->index},
                is_worth_deferring(lowering, action, value));
    emit_label(emitter, past);
}

static void lower_record(Lowering *lowering, const Action *action)
{
    Reg value = lower_value(lowering, action->value);
    emit(&lowering->emitter, (PendingInstruction){.op = OP_RECORD, .a = value, .k = action->index});
    const Argument *group = action->arguments;
    if (group)
        emit(&lowering->emitter, (PendingInstruction){.op = OP_RECORD_IN_GROUP,
                                                      .a = value,
                                                      .b = lower_value(lowering, group->value),
                                                      .k = group->field});
}

static void lower_block(Lowering *lowering, const Action *actions)
{
    Reg mark = lowering->emitter.top;
    lower_actions(lowering, actions);
    lowering->emitter.top = mark;
}

static void release_loops(Lowering *lowering, Reg stash_mark)
{
    if (stash_mark != NO_REG)
        emit(&lowering->emitter, (PendingInstruction){.op = OP_STASH_RELEASE, .a = stash_mark});
}

/* Under sync a dropped entity lives until the commit, so it is explicitly disarmed meanwhile. At
 * turn 0 the drop happens at once, and the routine ends before the DISARM. */
static void lower_drop(Lowering *lowering)
{
    Emitter *emitter = &lowering->emitter;
    release_loops(lowering, lowering->block.routine_stash_mark);
    Reg always = emit_int(emitter, true);
    Label frozen = emit_new_label(emitter);
    if (lowering->may_be_frozen)
        emit(emitter, (PendingInstruction){.op = OP_DEFER,
                                           .a = always,
                                           .b = always,
                                           .k = lowering->machine,
                                           .target = frozen});
    emit(emitter, (PendingInstruction){.op = OP_DROP});
    emit(emitter, (PendingInstruction){.op = OP_END});
    if (lowering->may_be_frozen) {
        emit_label(emitter, frozen);
        emit(emitter, (PendingInstruction){.op = OP_DISARM});
    }
}

static void lower_if(Lowering *lowering, const Action *action)
{
    Emitter *emitter = &lowering->emitter;
    Label otherwise = emit_new_label(emitter), end = emit_new_label(emitter);
    lower_branch(lowering, action->value, false, otherwise);
    lower_block(lowering, action->body);
    if (action->otherwise)
        emit_jump(emitter, end);
    emit_label(emitter, otherwise);
    lower_block(lowering, action->otherwise);
    emit_label(emitter, end);
}

static void lower_loop_body(Lowering *lowering, const Action *body, const Loop *loop)
{
    BlockContext outer = lowering->block;
    lowering->block.on_break = loop->done;
    lowering->block.on_continue = loop->again;
    if (outer.stash_mark == NO_REG)
        lowering->block.stash_mark = loop->stash_mark;
    if (outer.routine_stash_mark == NO_REG)
        lowering->block.routine_stash_mark = loop->stash_mark;
    lower_block(lowering, body);
    lowering->block = outer;
}

static void lower_while(Lowering *lowering, const Action *action)
{
    Emitter *emitter = &lowering->emitter;
    Label again = emit_new_label(emitter), done = emit_new_label(emitter);
    emit_label(emitter, again);
    lower_branch(lowering, action->value, false, done);
    emitter->at = action->at;
    emit(emitter, (PendingInstruction){.op = OP_COUNT_ITERATION});
    lower_loop_body(lowering, action->body,
                    &(Loop){.again = again, .done = done, .stash_mark = NO_REG});
    emit_jump(emitter, again);
    emit_label(emitter, done);
}

/* The actions that may change a collection's members while a `for` is going over it. */
static uint64_t invalidating_actions(const Schema *schema, const Collection *collection)
{
    uint64_t edits = ACTION_BIT(ACTION_PUSH) | ACTION_BIT(ACTION_POP_FIRST) |
                     ACTION_BIT(ACTION_POP_LAST) | ACTION_BIT(ACTION_REMOVE) |
                     ACTION_BIT(ACTION_CLEAR) | ACTION_BIT(ACTION_INSERT) |
                     ACTION_BIT(ACTION_SET_ELEMENT) | ACTION_BIT(ACTION_ADD_TO_ELEMENT) |
                     ACTION_BIT(ACTION_SUBTRACT_FROM_ELEMENT);
    switch (collection->kind) {
    case COLLECTION_WAITERS: /* A child may join the queue. */
    case COLLECTION_MACHINE: return ACTION_BIT(ACTION_SPAWN);
    case COLLECTION_INVERSE: return ACTION_BIT(ACTION_SPAWN) | ACTION_BIT(ACTION_SET);
    case COLLECTION_LIST: return edits;
    case COLLECTION_LINKED:
    case COLLECTION_LINKS: /* A child's on_create may link to the loop's owner. */
        return network_changes(schema, side_network(collection->index))
                   ? ACTION_BIT(ACTION_LINK) | ACTION_BIT(ACTION_UNLINK) | ACTION_BIT(ACTION_SPAWN)
                   : 0;
    case COLLECTION_LOCAL: return ACTION_BIT(ACTION_SET_COLLECTION);
    default: return 0;
    }
}

static void lower_for(Lowering *lowering, const Action *action)
{
    Loop loop =
        lower_loop_open(lowering, action->collection,
                        count_actions(action->body, invalidating_actions(&lowering->model->schema,
                                                                         action->collection)) > 0);
    lowering->locals[action->index] = loop.member;
    lower_loop_body(lowering, action->body, &loop);
    lower_loop_close(lowering, &loop);
}

/* Evaluates the arguments into consecutive registers, and gives the first. */
static Reg lower_arguments(Lowering *lowering, const Action *action)
{
    Reg first = lowering->emitter.top;
    for (uint32_t i = 0; i < action->argument_count; i++)
        lower_into(lowering, action->arguments[i].value, emit_temporary(&lowering->emitter));
    return first;
}

/* Evaluates a send's payload and delay, and returns the SEND instruction, which lacks only its
 * target. */
static PendingInstruction lower_contents(Lowering *lowering, const Action *action, Reg *payload)
{
    *payload = lower_arguments(lowering, action);
    PendingInstruction send = {.op = OP_SEND_NOW, .k = action->index};
    if (action->delay) {
        send.op = lowering->block.may_batch ? OP_SEND_JOINING : OP_SEND_LATER;
        send.b = lower_value(lowering, action->delay);
    }
    return send;
}

static void emit_send(Emitter *emitter, const Action *action, PendingInstruction send, Reg target,
                      Reg payload)
{
    emitter->at = action->at;
    send.a = target;
    emit(emitter, send);
    for (uint32_t i = 0; i < action->argument_count; i++)
        emit(emitter, (PendingInstruction){.op = OP_SET_PAYLOAD, .a = payload + i, .k = i});
}

/* The collection's own operand may draw, and so must be evaluated before the payload. */
static void lower_broadcast(Lowering *lowering, const Action *action)
{
    PendingInstruction source = lower_collection(lowering, action->collection);
    Reg payload;
    PendingInstruction send = lower_contents(lowering, action, &payload);
    Loop loop = lower_loop_over(lowering, action->collection, source);
    emit_send(&lowering->emitter, action, send, loop.member, payload);
    lower_loop_close(lowering, &loop);
}

static void lower_send(Lowering *lowering, const Action *action)
{
    if (action->collection) {
        lower_broadcast(lowering, action);
        return;
    }
    Reg target = lower_value(lowering, action->value), payload;
    PendingInstruction send = lower_contents(lowering, action, &payload);
    emit_send(&lowering->emitter, action, send, target, payload);
}

static void lower_spawn(Lowering *lowering, const Action *action)
{
    Emitter *emitter = &lowering->emitter;
    Reg first = lower_arguments(lowering, action);
    emitter->at = action->at;
    for (uint32_t i = 0; i < action->argument_count; i++)
        emit(emitter, (PendingInstruction){
                          .op = OP_SPAWN_ARG, .a = first + i, .k = action->arguments[i].field});
    Reg child = emit_value(emitter, first,
                           (PendingInstruction){.op = OP_SPAWN,
                                                .b = emit_int(emitter, action->instant),
                                                .k = action->index});
    if (action->binds)
        lowering->locals[action->local] = child;
    else
        emitter->top = first;
}

static void lower_function_body(Lowering *lowering, const Action *call)
{
    Emitter *emitter = &lowering->emitter;
    BlockContext outer = lowering->block;
    Position called_at = emitter->called_at;
    lowering->block.on_return = emit_new_label(emitter);
    lowering->block.stash_mark = NO_REG;
    emitter->called_at = call->at;
    lower_block(lowering, call->body);
    emit_label(emitter, lowering->block.on_return);
    emitter->called_at = called_at;
    lowering->block = outer;
}

Position lower_enter_call(Lowering *lowering, const Call *call)
{
    Position outer = lowering->emitter.called_at;
    if (call) {
        lower_actions(lowering, call->actions);
        lowering->emitter.called_at = call->at;
    }
    return outer;
}

/* The new members may be computed from the old, so they go into another buffer first. */
static void lower_set_collection(Lowering *lowering, const Action *action)
{
    Reg computed = emit_int(&lowering->emitter, lower_copy(lowering, action->collection));
    emit(&lowering->emitter,
         (PendingInstruction){OP_BUFFER_SWAP, .b = computed, .k = lowering->locals[action->index]});
}

static void lower_wake(Lowering *lowering, const Action *action)
{
    Emitter *emitter = &lowering->emitter;
    PendingInstruction instruction = {
        .op = OP_MOVE, .a = lowering->block.wake, .b = emit_int(emitter, TURN_FOREVER)};
    if (action->kind != ACTION_WAKE_NEVER) {
        instruction.op = action->kind == ACTION_WAKE_AT ? OP_WAKE_AT : OP_WAKE_AFTER;
        instruction.b = lower_value(lowering, action->value);
        emitter->at = action->value->at;
    }
    if (instruction.a != NO_REG)
        emit(emitter, instruction);
}

/* Lowers any action that declares no local. */
static void lower_statement(Lowering *lowering, const Action *action)
{
    Emitter *emitter = &lowering->emitter;
    switch (action->kind) {
    case ACTION_SET_LOCAL:
        lower_into(lowering, action->value, lowering->locals[action->index]);
        break;
    case ACTION_RECORD: lower_record(lowering, action); break;
    case ACTION_RETURN:
        release_loops(lowering, lowering->block.stash_mark);
        emit_jump(emitter, lowering->block.on_return);
        break;
    case ACTION_BREAK: emit_jump(emitter, lowering->block.on_break); break;
    case ACTION_CONTINUE: emit_jump(emitter, lowering->block.on_continue); break;
    case ACTION_CALL: lower_function_body(lowering, action); break;
    case ACTION_PRINT:
    case ACTION_ASSERT: lower_report(lowering, action); break;
    case ACTION_LET_COLLECTION:
        lowering->locals[action->index] = lower_copy(lowering, action->collection);
        break;
    case ACTION_SET_COLLECTION: lower_set_collection(lowering, action); break;
    case ACTION_LINK:
    case ACTION_UNLINK: lower_link_edit(lowering, action); break;
    case ACTION_DROP: lower_drop(lowering); break;
    case ACTION_IF: lower_if(lowering, action); break;
    case ACTION_WHILE: lower_while(lowering, action); break;
    case ACTION_FOR: lower_for(lowering, action); break;
    case ACTION_SEND: lower_send(lowering, action); break;
    case ACTION_WAKE_AFTER:
    case ACTION_WAKE_AT:
    case ACTION_WAKE_NEVER: lower_wake(lowering, action); break;
    default: lower_own_write(lowering, action);
    }
}

void lower_actions(Lowering *lowering, const Action *actions)
{
    Emitter *emitter = &lowering->emitter;
    for (const Action *action = actions; action; action = action->next) {
        Reg mark = emitter->top;
        emitter->at = action->at;
        if (action->kind == ACTION_LET) {
            lower_into(lowering, action->value, emit_temporary(emitter));
            lowering->locals[action->index] = mark;
            lowering->has_few_values[action->index] = takes_few_values(lowering, action->value);
        } else if (action->kind == ACTION_SPAWN) {
            lower_spawn(lowering, action);
        } else {
            lower_statement(lowering, action);
            emitter->top = mark;
        }
    }
}
