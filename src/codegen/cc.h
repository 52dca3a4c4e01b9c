/* The system's C compiler: `cc`, or the program that ORRERY_CC names. */
#ifndef ORRERY_CODEGEN_CC_H
#define ORRERY_CODEGEN_CC_H

#include "base/buffer.h"
#include "base/error.h"

/* What native code may use. Each set includes those before it, and all give the same bits. */
typedef enum InstructionSet { INSTRUCTIONS_BASIC, INSTRUCTIONS_AVX2 } InstructionSet;

/* The fullest set that this CPU has. */
InstructionSet cc_instructions_here(void);

/* Changes with the source, the flags and the kind of CPU. */
uint64_t cc_key(const Buffer *source, InstructionSet instructions);
/* Changes with the compiler's path, size and date. It is 0 if there is no compiler. */
uint64_t cc_identity(void);

/* Asked often while the compiler runs. */
typedef struct Patience {
    bool (*has_run_out)(const void *context);
    const void *context;
} Patience;

/* Appends the bytes of a shared library. It ends the compiler, and fails, if patience runs out. */
orr_status cc_compile(const Buffer *source, InstructionSet instructions, Patience patience,
                      Buffer *library, Error *error);

#endif
