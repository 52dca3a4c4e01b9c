#include "base/staggered.h"

#include <assert.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "base/pages.h"

/* malloc gives smaller arrays all sorts of places by itself. */
enum { LEAST_STAGGERED_BYTES = 128 << 10 };
/* A step of 65 lines moves an array to another set in a large cache as well as in a small one. */
enum { STEP_BYTES = 65 * CACHE_LINE, STEPS = 32 };

/* An array's distance from the start of its memory is kept just before it. */
static size_t offset_of(const void *array)
{
    return ((const size_t *)array)[-1];
}

void *staggered_new(size_t size, size_t alignment, size_t number, bool is_zeroed)
{
    assert(alignment >= sizeof(size_t) && alignment <= CACHE_LINE);
    size_t offset =
        size < LEAST_STAGGERED_BYTES ? alignment : CACHE_LINE + number % STEPS * STEP_BYTES;
    void *memory;
    if (posix_memalign(&memory, size < HUGE_PAGE_BYTES ? alignment : HUGE_PAGE_BYTES,
                       offset + size) != 0)
        return NULL;
    pages_prefer_huge(memory, offset + size);
    if (is_zeroed)
        pages_clear_sparse(memory, offset + size);
    size_t *array = (size_t *)((char *)memory + offset);
    array[-1] = offset;
    return array;
}

void *staggered_resize(void *array, size_t size)
{
    size_t offset = offset_of(array);
    char *memory = realloc((char *)array - offset, offset + size);
    if (!memory)
        return NULL;
    pages_prefer_huge(memory, offset + size);
    return memory + offset;
}

void staggered_free(void *array)
{
    if (array)
        free((char *)array - offset_of(array));
}
