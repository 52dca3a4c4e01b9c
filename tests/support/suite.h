/* What every Check suite includes. A suite defines add_tests; main is shared. */
#ifndef ORRERY_TESTS_SUITE_H
#define ORRERY_TESTS_SUITE_H

#include <check.h>
#include <string.h>

#include "base/error.h"

void add_tests(TCase *tests);

#define assert_ok(call, error) ck_assert_msg((call) == ORR_OK, "%s", (error)->text)
#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part) != NULL, "'%s' is not in: %s", part, text)

#endif
