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

void *pages_calloc_huge(size_t count, size_t size)
{
    void *array = calloc(count, size);
    if (array)
        pages_prefer_huge(array, count * size);
    return array;
}

void pages_clear_sparse(void *array, size_t size)
{
    size_t page = (size_t)getpagesize(), before = -(uintptr_t)array % page;
    char *first = array;
    size_t whole = size < LEAST_SPARSE_BYTES || size < page ? 0 : (size - before) / page * page;
    /* The advice is refused for locked memory. */
    if (whole == 0 || madvise(first + before, whole, MADV_DONTNEED) != 0) {
        memset(array, 0, size);
        return;
    }
    memset(first, 0, before);
    memset(first + before + whole, 0, size - before - whole);
}

void *pages_calloc_sparse(size_t count, size_t size)
{
    void *array = reallocarray(NULL, count, size);
    if (array)
        pages_clear_sparse(array, count * size);
    return array;
}
