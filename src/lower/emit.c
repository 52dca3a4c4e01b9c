#include "lower/emit.h"

#include <assert.h>

#include "base/hash.h"

void emitter_init(Emitter *emitter, uint32_t param_count)
{
    *emitter = (Emitter){.temporary_count = 1}; /* unused operands name register 0 */
    for (uint32_t i = 0; i < param_count; i++)
        emitter->failed |= !array_push(&emitter->constants, (Constant){.kind = CONSTANT_PARAM});
    emit_routine_start(emitter, NO_MACHINE);
    emit_routine_end(emitter);
}

void emitter_free(Emitter *emitter)
{
    array_free(&emitter->code);
    array_free(&emitter->routines);
    array_free(&emitter->labels);
    array_free(&emitter->constants);
    free(emitter->constant_index);
}

void emit_routine_start(Emitter *emitter, uint32_t machine)
{
    Routine routine = {.start = (uint32_t)emitter->code.count, .machine = machine};
    emitter->failed |= !array_push(&emitter->routines, routine);
    emitter->labelled = emitter->code.count;
    emitter->top = 0;
}

uint32_t emit_routine_end(Emitter *emitter)
{
    emit(emitter, (PendingInstruction){.op = OP_END});
    if (emitter->failed)
        return 0;
    emitter->routines.items[emitter->routines.count - 1].end = (uint32_t)emitter->code.count;
    return (uint32_t)emitter->routines.count - 1;
}

void emit(Emitter *emitter, PendingInstruction instruction)
{
    instruction.at = emitter->at;
    instruction.called_at = emitter->called_at;
    emitter->failed |= !array_push(&emitter->code, instruction);
}

/* Whether control can reach the present place only through the last instruction. */
static bool follows_last_instruction(const Emitter *emitter)
{
    return !emitter->failed && emitter->labelled < emitter->code.count;
}

static PendingInstruction *last_instruction(const Emitter *emitter)
{
    return &emitter->code.items[emitter->code.count - 1];
}

static uint32_t *find_constant(const Emitter *emitter, const Constant *wanted)
{
    uint64_t key[] = {(uint64_t)wanted->value.i, wanted->op, wanted->b, wanted->c};
    for (size_t at = hash_bytes(wanted->kind, key, sizeof key);; at++) {
        uint32_t *place = &emitter->constant_index[at % emitter->index_size];
        const Constant *held = *place ? &emitter->constants.items[*place - 1] : NULL;
        if (!held || (held->kind == wanted->kind && held->value.i == wanted->value.i &&
                      held->op == wanted->op && held->b == wanted->b && held->c == wanted->c))
            return place;
    }
}

static bool make_room_in_index(Emitter *emitter)
{
    if (2 * emitter->constants.count < emitter->index_size)
        return true;
    size_t size = 4 * emitter->constants.count + 64;
    uint32_t *index = calloc(size, sizeof *index);
    if (!index)
        return false;
    free(emitter->constant_index);
    emitter->constant_index = index;
    emitter->index_size = size;
    for (uint32_t i = 0; i < emitter->constants.count; i++)
        *find_constant(emitter, &emitter->constants.items[i]) = i + 1;
    return true;
}

static Reg add_constant(Emitter *emitter, Constant constant)
{
    emitter->failed = emitter->failed || !make_room_in_index(emitter);
    if (emitter->failed)
        return REG_CONSTANT;
    uint32_t *place = find_constant(emitter, &constant);
    if (!*place) {
        emitter->failed |= !array_push(&emitter->constants, constant);
        *place = (uint32_t)emitter->constants.count;
    }
    return REG_CONSTANT | (*place - 1);
}

Reg emit_literal(Emitter *emitter, Value value)
{
    return add_constant(emitter, (Constant){.kind = CONSTANT_LITERAL, .value = value});
}

Reg emit_int(Emitter *emitter, int64_t number)
{
    return emit_literal(emitter, (Value){number});
}

Reg emit_param(uint32_t index)
{
    return REG_CONSTANT | index;
}

Reg emit_temporary(Emitter *emitter)
{
    assert(emitter->top <= emitter->temporary_count);
    if (emitter->top == emitter->temporary_count)
        emitter->temporary_count++;
    return emitter->top++;
}

/* An operation of one operand is given it as both b and c. Only what cannot fail is worked out
 * ahead, since the code that holds it may never run. */
Reg emit_value(Emitter *emitter, Reg mark, PendingInstruction instruction)
{
    emitter->top = mark;
    if ((OPCODES[instruction.op].traits & OP_PURE) == OP_PURE &&
        instruction.b & instruction.c & REG_CONSTANT)
        return add_constant(emitter, (Constant){.kind = CONSTANT_DERIVED,
                                                .op = instruction.op,
                                                .b = instruction.b,
                                                .c = instruction.c});
    instruction.a = emit_temporary(emitter);
    emit(emitter, instruction);
    return instruction.a;
}

void emit_move(Emitter *emitter, Reg mark, Reg to, Reg from)
{
    if (follows_last_instruction(emitter) &&
        OPCODES[last_instruction(emitter)->op].traits & OP_HAS_RESULT &&
        last_instruction(emitter)->a == from && from >= mark)
        last_instruction(emitter)->a = to;
    else if (to != from)
        emit(emitter, (PendingInstruction){.op = OP_MOVE, .a = to, .b = from});
    emitter->top = mark;
}

void emit_jump(Emitter *emitter, Label target)
{
    emit(emitter, (PendingInstruction){.op = OP_JUMP, .target = target});
}

Label emit_new_label(Emitter *emitter)
{
    emitter->failed |= !array_push(&emitter->labels, 0);
    return (Label)emitter->labels.count;
}

void emit_label(Emitter *emitter, Label label)
{
    assert(emitter->failed || (label >= 1 && label <= emitter->labels.count));
    if (emitter->failed)
        return;
    if (follows_last_instruction(emitter) && last_instruction(emitter)->op == OP_JUMP &&
        last_instruction(emitter)->target == label)
        emitter->code.count--;
    emitter->labelled = emitter->code.count;
    emitter->labels.items[label - 1] = (uint32_t)emitter->code.count;
}

static uint32_t emit_prepare(Emitter *emitter)
{
    emit_routine_start(emitter, NO_MACHINE);
    for (uint32_t i = 0; i < emitter->constants.count; i++) {
        Constant constant = emitter->constants.items[i];
        if (constant.kind == CONSTANT_DERIVED)
            emit(emitter,
                 (PendingInstruction){
                     .op = constant.op, .a = REG_CONSTANT | i, .b = constant.b, .c = constant.c});
    }
    return emit_routine_end(emitter);
}

static uint16_t number_of(const Emitter *emitter, Reg reg)
{
    return (uint16_t)(reg & REG_CONSTANT ? emitter->temporary_count + (reg & ~REG_CONSTANT) : reg);
}

/* Assigns final register numbers and resolves the label. A jump to a jump goes straight to the last
 * target, and a jump to END becomes END. */
static Instruction assemble(const Emitter *emitter, const PendingInstruction *instruction)
{
    assert(!instruction->target == !(OPCODES[instruction->op].traits & OP_JUMPS));
    enum { MOST_HOPS = 8 };
    const PendingInstruction *code = emitter->code.items;
    uint32_t target = instruction->target ? emitter->labels.items[instruction->target - 1] : 0;
    for (int hop = 0; instruction->target && hop < MOST_HOPS && code[target].op == OP_JUMP; hop++)
        target = emitter->labels.items[code[target].target - 1];
    bool ends = instruction->op == OP_JUMP && code[target].op == OP_END;
    return (Instruction){.op = ends ? OP_END : instruction->op,
                         .a = number_of(emitter, instruction->a),
                         .b = number_of(emitter, instruction->b),
                         .c = number_of(emitter, instruction->c),
                         .d = number_of(emitter, instruction->d),
                         .k = (uint16_t)instruction->k,
                         .target = target};
}

static bool copy_code(const Emitter *emitter, Arena *arena, Program *program)
{
    Instruction *code = ARENA_NEW(arena, Instruction, emitter->code.count);
    Position *positions = ARENA_NEW(arena, Position, emitter->code.count);
    Position *callers = ARENA_NEW(arena, Position, emitter->code.count);
    program->routines =
        arena_copy(arena, emitter->routines.items, emitter->routines.count, sizeof(Routine));
    if (!code || !positions || !callers || !program->routines)
        return false;
    for (size_t i = 0; i < emitter->code.count; i++) {
        code[i] = assemble(emitter, &emitter->code.items[i]);
        positions[i] = emitter->code.items[i].at;
        callers[i] = emitter->code.items[i].called_at;
    }
    program->routine_count = (uint32_t)emitter->routines.count;
    program->code = code;
    program->positions = positions;
    program->callers = callers;
    program->code_length = (uint32_t)emitter->code.count;
    return true;
}

static bool copy_registers(const Emitter *emitter, Arena *arena, Program *program)
{
    program->temporary_count = emitter->temporary_count;
    program->register_count = emitter->temporary_count + (uint32_t)emitter->constants.count;
    Value *registers = ARENA_NEW(arena, Value, program->register_count);
    bool *is_literal = ARENA_NEW(arena, bool, program->register_count);
    if (!registers || !is_literal)
        return false;
    for (size_t i = 0; i < emitter->constants.count; i++) {
        registers[emitter->temporary_count + i] = emitter->constants.items[i].value;
        is_literal[emitter->temporary_count + i] =
            emitter->constants.items[i].kind == CONSTANT_LITERAL;
    }
    program->registers = registers;
    program->is_literal = is_literal;
    return true;
}

orr_status emitter_finish(Emitter *emitter, Arena *arena, Program *program, Error *error)
{
    program->prepare = emit_prepare(emitter);
    if (emitter->failed)
        return error_no_memory(error);
    if (emitter->temporary_count + emitter->constants.count > MAX_REGISTERS)
        return error_at(error, emitter->at,
                        "the scenario has more than the limit of %d distinct numbers, params and "
                        "locals; put long runs of numbers under `tables`",
                        MAX_REGISTERS);
    if (!copy_code(emitter, arena, program) || !copy_registers(emitter, arena, program))
        return error_no_memory(error);
    return ORR_OK;
}
