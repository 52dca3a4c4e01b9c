/* Growable arrays. A zeroed array is empty. The macros may evaluate `array` more than once. */
#ifndef ORRERY_BASE_ARRAY_H
#define ORRERY_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/compiler.h"

#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `total` items. False when memory runs out; the array is then unchanged. */
#define array_reserve(array, total)                                                                \
    (LIKELY((total) <= (array)->capacity) ||                                                       \
     array_grow(&(array)->items, &(array)->capacity, total, sizeof(__typeof__(*(array)->items))))

/* Appends an item. False when memory runs out. */
#define array_push(array, ...)                                                                     \
    (array_reserve(array, (array)->count + 1) &&                                                   \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

#define array_swap(first, second)                                                                  \
    do {                                                                                           \
        __typeof__(*(first)) swapped = *(first);                                                   \
        *(first) = *(second);                                                                      \
        *(second) = swapped;                                                                       \
    } while (0)

bool array_grow(void *items_address, size_t *capacity, size_t total, size_t item_size);

#endif
