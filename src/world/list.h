/* A list's elements, in a ring: O(1) at both ends. A zeroed one is empty. */
#ifndef ORRERY_WORLD_LIST_H
#define ORRERY_WORLD_LIST_H

#include <assert.h>
#include <stdbool.h>

#include "base/compiler.h"
#include "base/value.h"

typedef struct List {
    Value *items;
    uint32_t head, count;
    uint32_t capacity; /* 0, or a power of two */
} List;

bool list_grow(List *list);
bool list_insert(List *list, uint32_t index, Value element);
void list_remove(List *list, uint32_t index);

ALWAYS_INLINE Value *list_at(const List *list, uint32_t index)
{
    return &list->items[(list->head + index) & (list->capacity - 1)];
}

ALWAYS_INLINE bool list_push(List *list, Value element)
{
    if (UNLIKELY(list->count == list->capacity) && !list_grow(list))
        return false;
    *list_at(list, list->count++) = element;
    return true;
}

#endif
