/* Arrays that the kernel clears. */
#include <stdlib.h>

#include "base/pages.h"
#include "support/suite.h"

/* The sizes fall, so that each array is likely to lie where an earlier one was filled. */
START_TEST(a_sparse_array_is_all_zeros_in_used_memory)
{
    for (size_t count = 400001; count > 100; count -= count / 5) {
        unsigned char *array = pages_calloc_sparse(count, 3), seen = 0;
        ck_assert_ptr_nonnull(array);
        for (size_t i = 0; i < 3 * count; i++)
            seen |= array[i];
        ck_assert_int_eq(seen, 0);
        for (volatile unsigned char *byte = array; byte < array + 3 * count; byte++)
            *byte = 0xFF;
        free(array);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_sparse_array_is_all_zeros_in_used_memory);
}
