/* The emitter, which collects instructions, labels and constants, and at the end assembles them
 * into a program. It remembers when memory runs out, so callers check only once, in
 * emitter_finish. */
#ifndef ORRERY_LOWER_EMIT_H
#define ORRERY_LOWER_EMIT_H

#include "base/array.h"
#include "model/program.h"

/* A temporary's number, or a constant's number plus REG_CONSTANT. Final numbers are assigned once
 * the count of temporaries is known. */
typedef uint32_t Reg;
/* Labels count from 1, so that 0 means no target. */
typedef uint32_t Label;

#define REG_CONSTANT (UINT32_C(1) << 31)

typedef struct PendingInstruction {
    Opcode op;
    Reg a, b, c, d;
    uint32_t k;
    Label target;
    Position at, called_at;
} PendingInstruction;

/* A param, a literal, or an operation on earlier constants. */
typedef struct Constant {
    enum { CONSTANT_PARAM, CONSTANT_LITERAL, CONSTANT_DERIVED } kind;
    Opcode op;
    Reg b, c;
    Value value;
} Constant;

typedef struct Emitter {
    ARRAY(PendingInstruction) code;
    ARRAY(Routine) routines;
    ARRAY(uint32_t) labels; /* where each lies */
    ARRAY(Constant) constants;
    uint32_t *constant_index; /* a hash table of their numbers + 1 */
    size_t index_size;
    size_t labelled; /* the length of the code when the last label was placed */
    Reg top;         /* temporaries are a stack: lower `top` to release them */
    Reg temporary_count;
    Position at;        /* given to what is emitted */
    Position called_at; /* of the call whose function is being emitted; zeroed outside any */
    bool failed;
} Emitter;

void emitter_init(Emitter *emitter, uint32_t param_count);
void emitter_free(Emitter *emitter);
/* Adds the `prepare` routine, and copies the code, the routines and the registers to `program`. */
orr_status emitter_finish(Emitter *emitter, Arena *arena, Program *program, Error *error);

void emit_routine_start(Emitter *emitter, uint32_t machine);
/* Gives the routine's number. */
uint32_t emit_routine_end(Emitter *emitter);

void emit(Emitter *emitter, PendingInstruction instruction);
/* Releases the temporaries from `mark` up, and gives the register with the operation's result: a
 * new temporary, or a constant if it need be worked out only once a run. */
Reg emit_value(Emitter *emitter, Reg mark, PendingInstruction instruction);
/* Copies `from` to `to`, and releases the temporaries from `mark` up. If `from` is among them, the
 * instruction that computed it may be redirected to `to` instead. */
void emit_move(Emitter *emitter, Reg mark, Reg to, Reg from);
void emit_jump(Emitter *emitter, Label target);

Reg emit_temporary(Emitter *emitter);
Reg emit_literal(Emitter *emitter, Value value);
Reg emit_int(Emitter *emitter, int64_t number);
Reg emit_param(uint32_t index);

Label emit_new_label(Emitter *emitter);
void emit_label(Emitter *emitter, Label label);

#endif
