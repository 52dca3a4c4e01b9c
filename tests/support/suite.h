/* What every Check suite includes. A suite defines add_tests; main is shared. */
#ifndef ORRERY_TESTS_SUITE_H
#define ORRERY_TESTS_SUITE_H

#include <check.h>
#include <string.h>

#include "base/error.h"

void add_tests(TCase *tests);

/* Like tcase_add_loop_test from 0, for costly rounds that are much alike. Where the tests are
 * sampled (ORRERY_TEST_SAMPLE), it adds every seventh round. */
void add_sampled_loop_test(TCase *tests, const TTest *test, int rounds);

#define assert_ok(call, error) ck_assert_msg((call) == ORR_OK, "%s", (error)->text)
#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part) != NULL, "'%s' is not in: %s", part, text)

#endif
