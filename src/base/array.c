#include "base/array.h"

#include <assert.h>
#include <string.h>

#include "base/pages.h"

bool array_grow(void *items_address, size_t *capacity, size_t total, size_t item_size)
{
    assert(total > *capacity && item_size > 0);
    size_t wanted = *capacity ? 2 * *capacity : 8;
    if (wanted < total)
        wanted = total;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, wanted, item_size);
    if (!items)
        return false;
    pages_prefer_huge(items, wanted * item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return true;
}
