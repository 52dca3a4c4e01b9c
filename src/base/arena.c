#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"

enum { BLOCK_SIZE = 32 * 1024, ALIGNMENT = alignof(max_align_t) };

typedef struct ArenaBlock {
    struct ArenaBlock *previous;
    size_t total; /* of the bytes in this block and those before it */
    max_align_t bytes[];
} ArenaBlock;

static size_t total_bytes(const Arena *arena)
{
    return arena->blocks ? arena->blocks->total : 0;
}

static char *add_block(Arena *arena, ArenaBlock *block, size_t size)
{
    if (!block)
        return NULL;
    *block = (ArenaBlock){arena->blocks, total_bytes(arena) + size};
    arena->blocks = block;
    return (char *)block->bytes;
}

static ArenaBlock *huge_block_new(void)
{
    ArenaBlock *block = aligned_alloc(HUGE_PAGE_BYTES, HUGE_PAGE_BYTES);
    if (!block)
        return NULL;
    pages_prefer_huge(block, HUGE_PAGE_BYTES);
    return memset(block, 0, HUGE_PAGE_BYTES);
}

/* The many small pieces of a large arena are often read at random, so it grows by huge pages. */
static bool add_shared_block(Arena *arena)
{
    bool is_large = total_bytes(arena) >= HUGE_PAGE_BYTES / 2;
    size_t size = is_large ? HUGE_PAGE_BYTES - sizeof(ArenaBlock) : BLOCK_SIZE;
    char *fresh =
        add_block(arena, is_large ? huge_block_new() : calloc(1, sizeof(ArenaBlock) + size), size);
    if (!fresh)
        return false;
    arena->next = fresh;
    arena->left = size;
    return true;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    bytes = bytes ? (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (bytes > BLOCK_SIZE / 4)
        return add_block(arena, calloc(1, sizeof(ArenaBlock) + bytes), bytes);
    if (bytes > arena->left && !add_shared_block(arena))
        return NULL;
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
