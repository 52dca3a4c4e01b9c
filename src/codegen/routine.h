/* One routine as a C function, with a call for each instruction. */
#ifndef ORRERY_CODEGEN_ROUTINE_H
#define ORRERY_CODEGEN_ROUTINE_H

#include "base/buffer.h"
#include "engine/specialization.h"

/* The macros that the functions use. */
void routine_write_macros(Buffer *out);

/* Defines the EntityRoutine `routineN`, where N is `index`. `inlining` starts its declaration. */
void routine_write(const Model *model, uint32_t index, const char *inlining, Buffer *out);

/* Defines the Kernel `kernelN` for the machine N, and returns true, if its step suits one. */
bool routine_write_kernel(const Model *model, const Specialization *spec, uint32_t machine,
                          Buffer *out);

#endif
