/* A handful of entries, sorted, with the earliest last. A model with one or two things ahead of it
 * spends less here than it would on a wheel's slots and bitmaps. A zeroed one is empty. */
#ifndef ORRERY_QUEUE_SMALL_QUEUE_H
#define ORRERY_QUEUE_SMALL_QUEUE_H

#include "queue/entry.h"

enum { SMALL_QUEUE_ENTRIES = 64, SMALL_QUEUE_MAX_WIDTH = 8 };

typedef struct SmallQueue {
    size_t count;
    int64_t due[SMALL_QUEUE_ENTRIES];
    Value words[SMALL_QUEUE_ENTRIES * SMALL_QUEUE_MAX_WIDTH];
} SmallQueue;

ALWAYS_INLINE Entry *small_queue_at(SmallQueue *small, size_t index, size_t width)
{
    return (Entry *)(small->words + index * width);
}

ALWAYS_INLINE bool small_queue_has_room(const SmallQueue *small, size_t width)
{
    return small->count < SMALL_QUEUE_ENTRIES && width <= SMALL_QUEUE_MAX_WIDTH;
}

ALWAYS_INLINE Entry *small_queue_push(SmallQueue *small, int64_t due, size_t width)
{
    assert(small_queue_has_room(small, width));
    size_t at = small->count++;
    for (; at > 0 && small->due[at - 1] <= due; at--) {
        small->due[at] = small->due[at - 1];
        entry_copy(small_queue_at(small, at, width), small_queue_at(small, at - 1, width), width);
    }
    small->due[at] = due;
    return small_queue_at(small, at, width);
}

#endif
