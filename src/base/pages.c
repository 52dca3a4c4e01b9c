#include "base/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Clearing less than this takes no longer than a system call and a page fault. */
enum { LEAST_SPARSE_BYTES = 128 << 10 };

/* The advice covers every page that the array touches. Advice on a part of malloc's mapping would
 * split that in two, and realloc would then have to copy it. */
void pages_prefer_huge(void *array, size_t size)
{
    if (size < HUGE_PAGE_BYTES)
        return;
    size_t before = (uintptr_t)array % (size_t)getpagesize();
    madvise((char *)array - before, before + size, MADV_HUGEPAGE);
}

void *pages_calloc_sparse(size_t count, size_t size)
{
    size_t bytes = count * size, page = (size_t)getpagesize();
    if (bytes < LEAST_SPARSE_BYTES || bytes < page)
        return calloc(count, size);
    char *array = reallocarray(NULL, count, size);
    if (!array)
        return NULL;
    size_t before = -(uintptr_t)array % page, whole = (bytes - before) / page * page;
    if (madvise(array + before, whole, MADV_DONTNEED) != 0) /* as it is for locked memory */
        whole = 0;
    memset(array, 0, before);
    memset(array + before + whole, 0, bytes - before - whole);
    return array;
}
