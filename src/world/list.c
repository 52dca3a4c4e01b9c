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

/* Makes the gap from the nearer end, too. */
bool list_insert(List *list, uint32_t index, Value element)
{
    assert(index <= list->count);
    if (list->count == list->capacity && !list_grow(list))
        return false;
    if (index < list->count / 2) {
        list->head--;
        for (uint32_t at = 0; at < index; at++)
            *list_at(list, at) = *list_at(list, at + 1);
    } else {
        for (uint32_t at = list->count; at > index; at--)
            *list_at(list, at) = *list_at(list, at - 1);
    }
    list->count++;
    *list_at(list, index) = element;
    return true;
}
