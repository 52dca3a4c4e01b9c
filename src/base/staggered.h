/* Arrays that are read side by side, at the same index.
 *
 * From malloc, all large arrays start at the same place in a page. An index then falls in the same
 * set of the cache in every one of them, and a set holds only about ten lines. So each of these
 * starts further into its memory than the last. That also lets a huge one start on a huge page. */
#ifndef ORRERY_BASE_STAGGERED_H
#define ORRERY_BASE_STAGGERED_H

#include <stdbool.h>
#include <stddef.h>

/* `number` tells the array from those beside it. The alignment is from a word to a cache line.
 * Pages of zeros take no memory until they are written. NULL when memory runs out. */
void *staggered_new(size_t size, size_t alignment, size_t number, bool is_zeroed);
/* As realloc, so the array may lose an alignment beyond that of malloc. */
void *staggered_resize(void *array, size_t size);
void staggered_free(void *array);

#endif
