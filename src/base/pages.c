#include "base/pages.h"

#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

void pages_prefer_huge(void *array, size_t size)
{
    size_t skipped = -(uintptr_t)array % HUGE_PAGE_BYTES;
    if (size >= skipped + HUGE_PAGE_BYTES)
        madvise((char *)array + skipped, (size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
}
