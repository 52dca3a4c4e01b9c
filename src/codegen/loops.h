/* What native code needs to know of a routine's loops, and of the loop over a machine's steps. */
#ifndef ORRERY_CODEGEN_LOOPS_H
#define ORRERY_CODEGEN_LOOPS_H

#include "engine/specialization.h"

/* Whether the instruction closes a loop that must ask, each time round, if the run is interrupted.
 * A plain pass over stored members need not: it ends soon, and asking would slow it. */
bool loop_may_run_long(const Program *program, uint32_t site);
/* Whether it opens a pass that may cover a whole population. Thousands of steps could each make
 * such a pass, so it asks once, as it opens. */
bool opens_long_pass(const Instruction *instruction);

/* A bit for each of the first 64 registers. */
typedef uint64_t RegisterSet;

static inline bool register_set_has(RegisterSet set, uint32_t reg)
{
    return reg < 64 && set >> reg & 1;
}

/* Whether it is float arithmetic whose result takes the place of its first operand. */
bool updates_float(const Instruction *instruction);
/* The temporaries that the routine updates so within a loop. */
RegisterSet running_totals(const Program *program, const Routine *routine);

/* Whether the instruction opens a short loop over the neighbours of `self`. */
bool opens_loop_over_stencil(const Program *program, const Routine *routine, uint32_t site);

/* Whether the step is short, and is taken in an order that has a kernel: see engine/kernel.h. */
bool step_suits_kernel(const Model *model, const Specialization *spec, uint32_t machine);

/* Whether no step of the machine writes what another reads or writes. */
bool steps_are_independent(const Model *model, const Specialization *spec, uint32_t machine);

#endif
