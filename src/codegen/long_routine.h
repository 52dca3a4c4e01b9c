/* A long routine as C. The compiler's time grows faster than a function's length, and most of it
 * goes on inlining. So the routine is cut into pieces, each a function, and all but its simplest
 * operations are calls, to one specialised copy for each opcode and constant. */
#ifndef ORRERY_CODEGEN_LONG_ROUTINE_H
#define ORRERY_CODEGEN_LONG_ROUTINE_H

#include "base/buffer.h"
#include "engine/specialization.h"

/* Up to this many instructions, inlining everything takes a few seconds, and gives faster code. */
enum { LONGEST_INLINED_ROUTINE = 1000 };

/* Defines the EntityRoutine `routineN`, where N is `index`. */
void long_routine_write(const Program *program, const Specialization *spec, uint32_t index,
                        Buffer *out);

#endif
