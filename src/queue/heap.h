/* A binary heap of entries by turn, and first in, first out within a turn. A zeroed one is empty.
 */
#ifndef ORRERY_QUEUE_HEAP_H
#define ORRERY_QUEUE_HEAP_H

#include "queue/entry.h"

typedef struct HeapNode {
    int64_t due;
    uint64_t sequence;
    size_t place; /* in `entries`; the nodes past `count` hold the free places */
} HeapNode;

typedef struct Heap {
    HeapNode *nodes;
    Entry *entries;
    size_t count, capacity;
    uint64_t pushed;
} Heap;

/* Both give an entry that is good until the next push. NULL when memory runs out. */
Entry *heap_push(Heap *heap, int64_t due, size_t width);
Entry *heap_pop(Heap *heap, size_t width);

/* Shows the entries to `keep` in the order in which they would be popped. */
void heap_filter(Heap *heap, size_t width, EntryFilter *keep, void *context);
void heap_free(Heap *heap);

#endif
