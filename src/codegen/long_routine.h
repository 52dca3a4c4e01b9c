/* A long routine as C. The compiler's time grows faster than a function's length, and most of it
 * goes on inlining. So the routine is cut into pieces, each a function, and all but its simplest
 * operations are calls, to one specialised copy for each opcode and constant. */
#ifndef ORRERY_CODEGEN_LONG_ROUTINE_H
#define ORRERY_CODEGEN_LONG_ROUTINE_H

#include "base/buffer.h"
#include "engine/specialization.h"
#include "model/model.h"

/* If it is not, inlining everything takes no more than a few seconds, and gives faster code. */
bool routine_is_long(const Program *program, const Routine *routine);

/* Defines the EntityRoutine `routineN`, where N is `index`. */
void long_routine_write(const Model *model, const Specialization *spec, uint32_t index,
                        Buffer *out);

#endif
