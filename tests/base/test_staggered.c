#include <stdint.h>
#include <string.h>

#include "base/compiler.h"
#include "base/pages.h"
#include "base/staggered.h"
#include "support/suite.h"

static const size_t SIZES[] = {1, 5000, 200000, HUGE_PAGE_BYTES + 24};

static size_t count_bytes(const char *array, size_t size, char value)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += array[i] == value;
    return count;
}

/* The second array is likely to get the memory that the first has filled. */
START_TEST(an_array_is_aligned_and_zeroed_and_keeps_its_bytes_as_it_grows)
{
    size_t size = SIZES[_i];
    for (size_t number = 0; number < 3; number++) {
        char *array = staggered_new(size, CACHE_LINE, number, true);
        ck_assert_uint_eq((uintptr_t)array % CACHE_LINE, 0);
        ck_assert_uint_eq(count_bytes(array, size, 0), size);
        array = staggered_resize(memset(array, 7, size), 2 * size);
        ck_assert_uint_eq(count_bytes(array, size, 7), size);
        staggered_free(memset(array, 7, 2 * size));
    }
}
END_TEST

START_TEST(huge_arrays_start_in_different_sets_of_a_cache)
{
    enum { COUNT = 24, PAGE = 4096 };
    uint64_t lines_of_page = 0;
    for (size_t number = 0; number < COUNT; number++) {
        void *array = staggered_new(HUGE_PAGE_BYTES, sizeof(size_t), number, false);
        lines_of_page |= UINT64_C(1) << (uintptr_t)array % PAGE / CACHE_LINE;
        staggered_free(array);
    }
    ck_assert_int_eq(__builtin_popcountll(lines_of_page), COUNT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_array_is_aligned_and_zeroed_and_keeps_its_bytes_as_it_grows, 0,
                        LENGTH_OF(SIZES));
    tcase_add_test(tests, huge_arrays_start_in_different_sets_of_a_cache);
}
