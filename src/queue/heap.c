#include "queue/heap.h"

#include <stdlib.h>

static bool is_before(const HeapNode *a, const HeapNode *b)
{
    return a->due != b->due ? a->due < b->due : a->sequence < b->sequence;
}

static bool grow(Heap *heap, size_t width)
{
    size_t capacity = heap->capacity ? 2 * heap->capacity : 16;
    HeapNode *nodes = reallocarray(heap->nodes, capacity, sizeof *nodes);
    if (!nodes)
        return false;
    heap->nodes = nodes;
    Entry *entries = reallocarray(heap->entries, capacity, width * sizeof(Value));
    if (!entries)
        return false;
    heap->entries = entries;
    for (size_t i = heap->capacity; i < capacity; i++)
        nodes[i].place = i;
    heap->capacity = capacity;
    return true;
}

Entry *heap_push(Heap *heap, int64_t due, size_t width)
{
    if (heap->count == heap->capacity && !grow(heap, width))
        return NULL;
    size_t at = heap->count++;
    HeapNode node = {due, heap->pushed++, heap->nodes[at].place};
    for (; at > 0 && is_before(&node, &heap->nodes[(at - 1) / 2]); at = (at - 1) / 2)
        heap->nodes[at] = heap->nodes[(at - 1) / 2];
    heap->nodes[at] = node;
    return entry_after(heap->entries, node.place, width);
}

Entry *heap_pop(Heap *heap, size_t width)
{
    assert(heap->count > 0);
    HeapNode *nodes = heap->nodes;
    size_t count = --heap->count, place = nodes[0].place, at = 0;
    HeapNode sinking = nodes[count];
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && is_before(&nodes[child + 1], &nodes[child]);
        if (!is_before(&nodes[child], &sinking))
            break;
        nodes[at] = nodes[child];
        at = child;
    }
    nodes[at] = sinking;
    nodes[count].place = place;
    return entry_after(heap->entries, place, width);
}

static int compare_nodes(const void *a, const void *b)
{
    return is_before(b, a) - is_before(a, b);
}

/* A sorted array is a heap, and stays one when nodes are taken out. */
void heap_filter(Heap *heap, size_t width, EntryFilter *keep, void *context)
{
    if (heap->count == 0)
        return;
    qsort(heap->nodes, heap->count, sizeof *heap->nodes, compare_nodes);
    size_t kept = 0;
    for (size_t i = 0; i < heap->count; i++) {
        HeapNode node = heap->nodes[i];
        if (keep(context, node.due, entry_after(heap->entries, node.place, width))) {
            heap->nodes[i] = heap->nodes[kept];
            heap->nodes[kept++] = node;
        }
    }
    heap->count = kept;
}

void heap_free(Heap *heap)
{
    free(heap->nodes);
    free(heap->entries);
    *heap = (Heap){0};
}
