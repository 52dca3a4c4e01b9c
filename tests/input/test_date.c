/* The expected seconds are those of `date -u -d TEXT +%s`. */
#include "input/date.h"

#include "support/suite.h"

static const struct {
    const char *text;
    double seconds;
} DATES[] = {{"1970-01-01", 0},
             {"1969-12-31 23:59", -60},
             {"2024-02-29", 1709164800},
             {"2024-02-29T14:05:30.25Z", 1709215530.25},
             {"2024-02-29T14:05+02:00", 1709208300},
             {"2024-02-29T14:05-0130", 1709220900}};

static const char *const REFUSED[] = {
    "",           "2023-02-29",  "2024-13-01",       "2024-00-10",         "2024-2-9",
    "29/02/2024", "2024-02-29T", "2024-02-29T24:01", "2024-02-29T14:05 pm"};

START_TEST(a_date_gives_its_seconds)
{
    double seconds;
    ck_assert(date_parse(DATES[_i].text, &seconds));
    ck_assert_double_eq(seconds, DATES[_i].seconds);
}
END_TEST

START_TEST(other_text_is_refused)
{
    ck_assert(!date_parse(REFUSED[_i], &(double){0}));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_date_gives_its_seconds, 0, LENGTH_OF(DATES));
    tcase_add_loop_test(tests, other_text_is_refused, 0, LENGTH_OF(REFUSED));
}
