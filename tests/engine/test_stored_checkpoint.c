/* Every version must load a checkpoint that holds a print mark. Only a stop at just the right
 * moment writes one, so the stored folders have none. */
#include <stdio.h>
#include <string.h>

#include "engine/engine.h"
#include "support/scenario.h"
#include "support/suite.h"

#define FOLDER ORRERY_SOURCE_DIR "/tests/fixtures/checkpoint-2/"

enum { MOST_BYTES = 4096 };

static Buffer printed;

/* Keeps the line's last word, which is all that the model prints. */
static void keep_line(const char *line)
{
    buffer_format(&printed, "%s", strrchr(line, ' '));
}

static size_t read_fixture(const char *path, char bytes[MOST_BYTES])
{
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    size_t size = fread(bytes, 1, MOST_BYTES - 1, file);
    ck_assert_int_eq(fclose(file), 0);
    return size;
}

START_TEST(a_stored_print_mark_keeps_lines_from_being_printed_twice)
{
    static char text[MOST_BYTES], state[MOST_BYTES];
    read_fixture(FOLDER "model.yaml", text);
    Scenario scenario = {0};
    const Model *model = scenario_compile(&scenario, text, NULL);
    RunOptions options = {.seed = 1, .log = LOG_NONE, .print = keep_line};
    Partition *part;
    Error error;
    Reader reader = {.next = state, .left = read_fixture(FOLDER "state", state)};
    assert_ok(partition_new(model, 0, &options, &part, &error), &error);
    assert_ok(partition_load(part, &reader, &error), &error);
    ck_assert_int_eq(partition_turn(part), 3);
    assert_ok(partition_advance(part, INT64_MAX, INT64_MAX, &error), &error);
    ck_assert_str_eq(printed.bytes, " 21 28 28");
    partition_free(part);
    scenario_free(&scenario);
    buffer_free(&printed);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_stored_print_mark_keeps_lines_from_being_printed_twice);
}
