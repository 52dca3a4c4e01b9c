/* The cells of CSV files. */
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/value.h"
#include "store/csv_text.h"
#include "support/suite.h"

static const struct {
    double number;
    const char *cell;
} FLOATS[] = {{0, "0.0"},
              {-0.0, "-0.0"},
              {2, "2.0"},
              {0.1, "0.1"},
              {-12.625, "-12.625"},
              {0.0001, "0.0001"},
              {1e-7, "1e-07"},
              {1e20, "1e+20"},
              {0.1 + 0.2, "0.30000000000000004"},
              {1.0 / 3, "0.3333333333333333"},
              {999999999999999.9, "999999999999999.9"},
              {0x1p-13, "0.0001220703125"},
              {0x1p49, "562949953421312.0"},
              {NAN, "nan"},
              {-NAN, "nan"},
              {INFINITY, "inf"},
              {-INFINITY, "-inf"}};

START_TEST(a_float_reads_as_it_was_typed)
{
    Buffer line = {0};
    csv_put_float(&line, FLOATS[_i].number);
    ck_assert_str_eq(line.bytes, FLOATS[_i].cell);
    buffer_free(&line);
}
END_TEST

START_TEST(every_float_reads_back)
{
    Buffer line = {0};
    for (uint64_t i = 0; i < 60000; i++) {
        Value bits = {.i = (int64_t)hash_u64(1, i)};
        const double sorts[] = {bits.f, (double)(bits.i % 100000000) / 1000,
                                ldexp((double)bits.i, (int)(i % 71) - 80),
                                nextafter(ldexp(1, (int)(i % 71) - 17), bits.f)};
        Value number = value_of_float(sorts[i % LENGTH_OF(sorts)]);
        line.size = 0;
        csv_put_float(&line, number.f);
        if (value_of_float(strtod(line.bytes, NULL)).i != number.i)
            ck_abort_msg("%a became %s", number.f, line.bytes);
    }
    buffer_free(&line);
}
END_TEST

START_TEST(ints_reach_both_ends)
{
    Buffer line = {0};
    const int64_t numbers[] = {INT64_MIN, -1, 0, INT64_MAX};
    for (size_t i = 0; i < LENGTH_OF(numbers); i++) {
        csv_put_int(&line, numbers[i]);
        buffer_put(&line, " ", 1);
    }
    ck_assert_str_eq(line.bytes, "-9223372036854775808 -1 0 9223372036854775807 ");
    buffer_free(&line);
}
END_TEST

static const char *const TEXTS[][2] = {{"", ""},
                                       {"naïve a-b", "naïve a-b"},
                                       {"a,b", "\"a,b\""},
                                       {"a;=b", "\"a;=b\""},
                                       {"say \"x\"\n", "\"say \"\"x\"\"\n\""},
                                       {"=1+1", "\"'=1+1\""},
                                       {" =1", "\"' =1\""},
                                       {"+1", "\"'+1\""},
                                       {"-x", "\"'-x\""},
                                       {"@SUM(A1)", "\"'@SUM(A1)\""},
                                       {"\tx", "\"'\tx\""}};

START_TEST(text_stays_text)
{
    Buffer line = {0};
    csv_put_text(&line, TEXTS[_i][0]);
    ck_assert_str_eq(line.bytes, TEXTS[_i][1]);
    buffer_free(&line);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_float_reads_as_it_was_typed, 0, LENGTH_OF(FLOATS));
    tcase_add_test(tests, every_float_reads_back);
    tcase_add_test(tests, ints_reach_both_ends);
    tcase_add_loop_test(tests, text_stays_text, 0, LENGTH_OF(TEXTS));
}
