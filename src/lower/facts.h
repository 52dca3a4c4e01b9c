/* What is certain about the registers at each instruction: which hold `self`, and how low a number
 * can be. The summary of effects uses this to tell an entity's own lists and state from another's,
 * and to bound delays.
 *
 * It takes one pass over the code, with no fixed point. A fact is forgotten where a jump could have
 * gone round the instruction that established it, and within a loop that writes its register. This
 * relies on the loops over collections being properly nested, as the lowering makes them. */
#ifndef ORRERY_LOWER_FACTS_H
#define ORRERY_LOWER_FACTS_H

#include "model/program.h"

typedef struct RegisterFacts {
    const Program *program;
    struct Fact *facts;        /* by register */
    struct FlowInfo *flow;     /* by instruction */
    uint32_t *definitions;     /* a stack of the instructions whose results are still known */
    uint32_t definition_count; /* in that stack */
    uint32_t loop_start;       /* of the latest loop entered */
    uint32_t loop_end;         /* the furthest of any loop entered */
} RegisterFacts;

/* All its memory comes from `arena`. Returns false when that runs out. */
bool facts_init(RegisterFacts *facts, const Program *program, Arena *arena);

/* Go through a routine in order. At each instruction call facts_arrive, ask about its operands,
 * and then call facts_execute. */
void facts_arrive(RegisterFacts *facts, uint32_t site);
void facts_execute(RegisterFacts *facts, uint32_t site);

bool facts_is_self(const RegisterFacts *facts, uint32_t reg);

/* A lower bound of a register that holds an int, or INT64_MIN if none is known. */
int64_t facts_least_int(const RegisterFacts *facts, uint32_t reg);

#endif
