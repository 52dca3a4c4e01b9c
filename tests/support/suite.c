#include "support/suite.h"

#include <stdlib.h>

void add_sampled_loop_test(TCase *tests, const TTest *test, int rounds)
{
    const char *sample = getenv("ORRERY_TEST_SAMPLE");
    int stride = sample && strtol(sample, NULL, 10) > 1 ? 7 : 1;
    for (int i = 0; i < rounds; i += stride)
        tcase_add_loop_test(tests, test, i, i + 1);
}
