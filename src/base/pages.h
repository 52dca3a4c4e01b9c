/* Advice to the kernel about memory. */
#ifndef ORRERY_BASE_PAGES_H
#define ORRERY_BASE_PAGES_H

#include <stddef.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* For a large array that is read at random, best before it is first written. With huge pages a read
 * no longer misses the TLB as well as the cache. The kernel is free to ignore this. */
void pages_prefer_huge(void *array, size_t size);
/* As calloc, with that advice. */
void *pages_calloc_huge(size_t count, size_t size);

/* Fills with zeros an array from malloc, of which only a little may ever be used. A large one is
 * cleared by the kernel, a page at a time as it is touched, even if it has been used before. */
void pages_clear_sparse(void *array, size_t size);
/* As calloc, by that means. */
void *pages_calloc_sparse(size_t count, size_t size);

#endif
