/* A model as C source. It holds numbers and Orrery's own words, and no text of the user's. */
#ifndef ORRERY_CODEGEN_SOURCE_H
#define ORRERY_CODEGEN_SOURCE_H

#include "engine/engine.h"

/* The name of the Backend that the source defines. */
#define NATIVE_SYMBOL "orrery_native_backend"

void source_write(const Model *model, LogLevel log, bool metrics, Buffer *source);

#endif
