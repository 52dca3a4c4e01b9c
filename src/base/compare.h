/* Comparing numbers. */
#ifndef ORRERY_BASE_COMPARE_H
#define ORRERY_BASE_COMPARE_H

#include <stdint.h>

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For qsort and bsearch. */
static inline int compare_uint32(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

#endif
