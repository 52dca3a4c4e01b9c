/* What the queues hold. All entries of one queue have one width, counted in words. */
#ifndef ORRERY_QUEUE_ENTRY_H
#define ORRERY_QUEUE_ENTRY_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"
#include "base/value.h"

typedef struct Entry {
    uint64_t head; /* the owner's tag, above the low half of the turn that it is due */
    int64_t target;
    Value words[];
} Entry;

enum { ENTRY_MIN_WIDTH = 2 };

/* Entries that lie one after another. */
typedef struct EntrySpan {
    Entry *first, *end;
} EntrySpan;

ALWAYS_INLINE uint64_t entry_head(uint32_t tag, int64_t due)
{
    return (uint64_t)tag << 32 | (uint32_t)due;
}

ALWAYS_INLINE uint32_t entry_tag(const Entry *entry)
{
    return (uint32_t)(entry->head >> 32);
}

ALWAYS_INLINE Entry *entry_after(const Entry *entry, size_t count, size_t width)
{
    return (Entry *)((const Value *)entry + count * width);
}

ALWAYS_INLINE void entry_copy(Entry *to, const Entry *from, size_t width)
{
    to->head = from->head;
    to->target = from->target;
    for (size_t i = 0; i + ENTRY_MIN_WIDTH < width; i++)
        to->words[i] = from->words[i];
}

/* Says whether an entry stays in its queue. */
typedef bool EntryFilter(void *context, int64_t due, const Entry *entry);
typedef void EntryVisitor(void *context, int64_t due, const Entry *entry);

#endif
