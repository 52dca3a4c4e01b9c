/* Compiled models by key, in $XDG_CACHE_HOME/orrery or ~/.cache/orrery. What is in it gets run, so
 * it is used only if nobody else can write to it. A cache that cannot be used is simply empty. */
#ifndef ORRERY_CODEGEN_CACHE_H
#define ORRERY_CODEGEN_CACHE_H

#include "base/buffer.h"

/* Appends the library, if it is there and whole. */
bool cache_get(uint64_t key, Buffer *library);
void cache_put(uint64_t key, const char *library, size_t size);

#endif
