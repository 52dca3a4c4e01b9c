#include "world/list.h"

#include <stdlib.h>

bool list_grow(List *list)
{
    uint32_t capacity = list->capacity ? 2 * list->capacity : 2;
    Value *items = capacity ? malloc(capacity * sizeof *items) : NULL;
    if (!items)
        return false;
    for (uint32_t i = 0; i < list->count; i++)
        items[i] = *list_at(list, i);
    free(list->items);
    *list = (List){.items = items, .count = list->count, .capacity = capacity};
    return true;
}

/* Closes the gap from the nearer end, so taking from near the front of a queue is cheap. */
void list_remove(List *list, uint32_t index)
{
    assert(index < list->count);
    list->count--;
    if (index < list->count / 2) {
        for (; index > 0; index--)
            *list_at(list, index) = *list_at(list, index - 1);
        list->head++;
    } else {
        for (; index < list->count; index++)
            *list_at(list, index) = *list_at(list, index + 1);
    }
}
