/* Compiled models by key, in $XDG_CACHE_HOME/orrery or ~/.cache/orrery. What is in it gets run, so
 * it is used only if nobody else can write to it. A cache that cannot be used is simply empty. */
#ifndef ORRERY_CODEGEN_CACHE_H
#define ORRERY_CODEGEN_CACHE_H

#include "base/buffer.h"

/* A compute node often has no compiler, and then takes what any other node compiled. */
enum { ANY_COMPILER = 0 };

typedef struct CacheKey {
    uint64_t source, compiler;
} CacheKey;

/* Appends the library, if it is there and whole. ANY_COMPILER in the key becomes the one found. */
bool cache_get(CacheKey *key, Buffer *library);
void cache_put(CacheKey key, const Buffer *library);
void cache_remove(CacheKey key);

#endif
