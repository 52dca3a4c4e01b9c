/* An arena: memory that is allocated in pieces and released all at once. A zeroed Arena is
 * empty. */
#ifndef ORRERY_BASE_ARENA_H
#define ORRERY_BASE_ARENA_H

#include <stddef.h>

#include "base/compiler.h"

typedef struct Arena {
    struct ArenaBlock *blocks;
    char *next;
    size_t left;
} Arena;

/* Each returns NULL only when memory runs out. New memory is zeroed. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
char *arena_text(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

void arena_free(Arena *arena);

#endif
