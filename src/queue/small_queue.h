/* A handful of entries, in order. A model with few things ahead of it spends less here than it
 * would on a wheel's slots and bitmaps. A zeroed one is empty.
 *
 * An entry stays in its slot, and only a key of one word moves to keep the order. The key has the
 * number of turns from the entry's turn to SMALL_QUEUE_END, and in its lowest bits the slot. So an
 * earlier entry has a greater key. */
#ifndef ORRERY_QUEUE_SMALL_QUEUE_H
#define ORRERY_QUEUE_SMALL_QUEUE_H

#include "queue/entry.h"

enum { SMALL_QUEUE_ENTRIES = 64, SMALL_QUEUE_MAX_WIDTH = 8 };

/* The first turn that a key cannot hold. */
#define SMALL_QUEUE_END (INT64_MAX / SMALL_QUEUE_ENTRIES)

typedef struct SmallQueue {
    size_t count;
    size_t slots_used; /* The keys after the last entry's, up to this place, name the free slots. */
    /* The latest is at place 1, and the earliest at `count`. The 0 at place 0 ends a search. */
    uint64_t keys[1 + SMALL_QUEUE_ENTRIES];
    Value words[SMALL_QUEUE_ENTRIES * SMALL_QUEUE_MAX_WIDTH];
} SmallQueue;

ALWAYS_INLINE int64_t small_queue_due_at(const SmallQueue *small, size_t place)
{
    return SMALL_QUEUE_END - (int64_t)(small->keys[place] / SMALL_QUEUE_ENTRIES);
}

ALWAYS_INLINE Entry *small_queue_at(SmallQueue *small, size_t place, size_t width)
{
    return (Entry *)(small->words + small->keys[place] % SMALL_QUEUE_ENTRIES * width);
}

ALWAYS_INLINE bool small_queue_has_room(const SmallQueue *small, int64_t due, size_t width)
{
    return small->count < SMALL_QUEUE_ENTRIES && due < SMALL_QUEUE_END &&
           width <= SMALL_QUEUE_MAX_WIDTH;
}

/* Whether a push can take a slot that has been used before, as nearly all do. */
ALWAYS_INLINE bool small_queue_has_free_slot(const SmallQueue *small, int64_t due)
{
    return small->count < small->slots_used && due < SMALL_QUEUE_END;
}

/* For a queue that has room, but no free slot. */
ALWAYS_INLINE void small_queue_add_slot(SmallQueue *small)
{
    small->keys[small->slots_used + 1] = small->slots_used;
    small->slots_used++;
}

ALWAYS_INLINE Entry *small_queue_push(SmallQueue *small, int64_t due, size_t width)
{
    assert(small_queue_has_free_slot(small, due));
    uint64_t *key = &small->keys[++small->count];
    uint64_t slot = *key % SMALL_QUEUE_ENTRIES;
    uint64_t least_of_turn = (uint64_t)(SMALL_QUEUE_END - due) * SMALL_QUEUE_ENTRIES;
    for (; key[-1] >= least_of_turn; key--)
        *key = key[-1];
    *key = least_of_turn + slot;
    return (Entry *)(small->words + slot * width);
}

#endif
