/* A handful of entries, sorted, with the earliest last. A model with one or two things ahead of it
 * spends less here than it would on a wheel's slots and bitmaps. A zeroed one is empty. */
#ifndef ORRERY_QUEUE_FEW_H
#define ORRERY_QUEUE_FEW_H

#include "queue/entry.h"

enum { FEW_ENTRIES = 6, FEW_MAX_WIDTH = 8 };

typedef struct Few {
    size_t count;
    int64_t due[FEW_ENTRIES];
    Value words[FEW_ENTRIES * FEW_MAX_WIDTH];
} Few;

ALWAYS_INLINE Entry *few_at(Few *few, size_t index, size_t width)
{
    return (Entry *)(few->words + index * width);
}

ALWAYS_INLINE bool few_has_room(const Few *few, size_t width)
{
    return few->count < FEW_ENTRIES && width <= FEW_MAX_WIDTH;
}

ALWAYS_INLINE Entry *few_push(Few *few, int64_t due, size_t width)
{
    size_t at = few->count++;
    for (; at > 0 && few->due[at - 1] <= due; at--) {
        few->due[at] = few->due[at - 1];
        entry_copy(few_at(few, at, width), few_at(few, at - 1, width), width);
    }
    few->due[at] = due;
    return few_at(few, at, width);
}

#endif
