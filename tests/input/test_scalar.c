#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "input/scalar.h"
#include "support/suite.h"

static const struct {
    const char *text;
    int64_t value;
} INTS[] = {{"0", 0},
            {"-0", 0},
            {"+7", 7},
            {" 12 ", 12},
            {"010", 10},
            {"1_000", 1000},
            {"1e6", 1000000},
            {"1.5E+3", 1500},
            {"2.000", 2},
            {"1200e-2", 12},
            {"0e999999999", 0},
            {"9007199254740993", 9007199254740993},
            {"9223372036854775807", INT64_MAX},
            {"-9223372036854775808", INT64_MIN}};

START_TEST(ints_are_read_exactly)
{
    Value value;
    ck_assert_ptr_null(scalar_parse(INTS[_i].text, SCALAR_INT, &value));
    ck_assert_int_eq(value.i, INTS[_i].value);
}

static const struct {
    const char *text;
    ScalarKind kind;
    const char *fault;
} REFUSED[] = {{"1.5", SCALAR_INT, "whole"},
               {"1e-3", SCALAR_INT, "whole"},
               {"9223372036854775808", SCALAR_INT, "too large"},
               {"1e999999999", SCALAR_INT, "too large"},
               {"true", SCALAR_INT, "not a number"},
               {"1_", SCALAR_INT, "not a number"},
               {"0x10", SCALAR_INT, "not a number"},
               {"1 000", SCALAR_INT, "not a number"},
               {"1e", SCALAR_FLOAT, "not a number"},
               {".", SCALAR_FLOAT, "not a number"},
               {"NaN", SCALAR_FLOAT, "not a number"},
               {"5%", SCALAR_FLOAT, "not a number"},
               {"0,5", SCALAR_FLOAT, "decimal point"},
               {"1e999", SCALAR_FLOAT, "too large"},
               {" ", SCALAR_FLOAT, "empty"},
               {"2", SCALAR_BOOL, "neither"}};

START_TEST(what_is_no_value_is_refused)
{
    Value value;
    const char *fault = scalar_parse(REFUSED[_i].text, REFUSED[_i].kind, &value);
    ck_assert_ptr_nonnull(fault);
    assert_contains(fault, REFUSED[_i].fault);
}

START_TEST(spelling_gives_the_kind)
{
    ScalarKind kind;
    ck_assert(scalar_kind_of("1_000", &kind) && kind == SCALAR_INT);
    ck_assert(scalar_kind_of("1e6", &kind) && kind == SCALAR_FLOAT);
    ck_assert(scalar_kind_of("-.inf", &kind) && kind == SCALAR_FLOAT);
    ck_assert(scalar_kind_of("TRUE", &kind) && kind == SCALAR_BOOL);
    ck_assert(!scalar_kind_of("On", &kind));
}

START_TEST(floats_agree_with_the_c_library)
{
    for (uint64_t i = 0; i < 20000; i++) {
        char text[80];
        uint64_t digits = hash_u64(1, i) >> i % 64;
        (void)snprintf(text, sizeof text, "%lu.%lue%d", digits, i, (int)(i % 81) - 40);
        Value value;
        ck_assert_msg(!scalar_parse(text, SCALAR_FLOAT, &value) && value.f == strtod(text, NULL),
                      "%s", text);
    }
}

START_TEST(formatted_floats_read_back)
{
    char text[SCALAR_TEXT_SIZE];
    for (uint64_t i = 0; i < 5000; i++) {
        Value value = value_of_float(((Value){.i = (int64_t)hash_u64(2, i)}).f), read;
        scalar_format(SCALAR_FLOAT, value, text);
        ck_assert_msg(!scalar_parse(text, SCALAR_FLOAT, &read) && read.i == value.i, "%s", text);
    }
    ck_assert_str_eq(scalar_format(SCALAR_FLOAT, (Value){.f = 0.1}, text), "0.1");
    ck_assert_str_eq(scalar_format(SCALAR_FLOAT, (Value){.f = -INFINITY}, text), "-inf");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ints_are_read_exactly, 0, LENGTH_OF(INTS));
    tcase_add_loop_test(tests, what_is_no_value_is_refused, 0, LENGTH_OF(REFUSED));
    tcase_add_test(tests, spelling_gives_the_kind);
    tcase_add_test(tests, floats_agree_with_the_c_library);
    tcase_add_test(tests, formatted_floats_read_back);
}
