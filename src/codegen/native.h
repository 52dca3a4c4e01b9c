/* A model's code as a shared library, made by the system's C compiler. */
#ifndef ORRERY_CODEGEN_NATIVE_H
#define ORRERY_CODEGEN_NATIVE_H

#include "codegen/cc.h"
#include "engine/engine.h"

typedef struct Native Native;

/* All that decides a library. */
typedef struct NativeRequest {
    const Model *model;
    LogLevel log;
    bool metrics;
    InstructionSet instructions; /* which every CPU that loads it must have */
} NativeRequest;

/* Whether so many steps and deliveries, in all, repay a compile of this model. */
bool native_is_worthwhile(const Model *model, double effort);

/* Fills an empty buffer with the library, from the user's cache or else by compiling and caching
 * it. ORR_SYSTEM says why there is none: no compiler, for one, or too little patience. */
orr_status native_build(const NativeRequest *request, Patience patience, Buffer *library,
                        Error *error);

/* Whether native_build would need no compiler. */
bool native_is_cached(const NativeRequest *request);

/* Loads bytes that native_build made, on this rank or another. */
orr_status native_load(const Buffer *library, Native **native, Error *error);
/* Builds and loads, for a process that has no other ranks to share the bytes with. */
orr_status native_new(const NativeRequest *request, Patience patience, Native **native,
                      Error *error);
const Backend *native_backend(const Native *native);
/* Accepts NULL. */
void native_free(Native *native);

#endif
