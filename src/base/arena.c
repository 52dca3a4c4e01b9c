#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 32 * 1024, ALIGNMENT = alignof(max_align_t) };

typedef struct ArenaBlock {
    struct ArenaBlock *previous;
    max_align_t bytes[];
} ArenaBlock;

static char *add_block(Arena *arena, size_t size)
{
    ArenaBlock *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->previous = arena->blocks;
    arena->blocks = block;
    return (char *)block->bytes;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    bytes = bytes ? (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (bytes > BLOCK_SIZE / 4)
        return add_block(arena, bytes);
    if (bytes > arena->left) {
        char *fresh = add_block(arena, BLOCK_SIZE);
        if (!fresh)
            return NULL;
        arena->next = fresh;
        arena->left = BLOCK_SIZE;
    }
    arena->next += bytes;
    arena->left -= bytes;
    return arena->next - bytes;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *arena_text(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    return copy && length ? memcpy(copy, text, length) : copy;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    char *copy = arena_text(arena, text, (size_t)length);
    free(text);
    return copy;
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (Arena){0};
}
