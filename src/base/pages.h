/* Advice to the kernel about memory. */
#ifndef ORRERY_BASE_PAGES_H
#define ORRERY_BASE_PAGES_H

#include <stddef.h>

/* For a large array that is read at random, best before it is first written. With huge pages a read
 * no longer misses the TLB as well as the cache. The kernel is free to ignore this. */
void pages_prefer_huge(void *array, size_t size);

#endif
