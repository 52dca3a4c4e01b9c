#include <unistd.h>

#include "base/hash.h"
#include "input/inputs.h"
#include "support/suite.h"

static Error error;

/* The job, and the scenario twice. */
static const Source *read_both(Inputs *inputs, const char *job_path)
{
    const Source *job, *scenario, *again;
    assert_ok(inputs_read(inputs, (Position){0}, job_path, &job, &error), &error);
    Position at = {job, 1, 1};
    assert_ok(inputs_read(inputs, at, "../scenarios/sir.yaml", &scenario, &error), &error);
    assert_ok(inputs_read(inputs, at, "../scenarios/sir.yaml", &again, &error), &error);
    ck_assert_ptr_eq(again, scenario);
    return scenario;
}

START_TEST(names_and_hash_ignore_the_working_folder)
{
    Inputs far = {0}, near = {0};
    const Source *scenario = read_both(&far, ORRERY_SOURCE_DIR "/jobs/sir.yaml");
    ck_assert_int_eq(chdir(ORRERY_SOURCE_DIR "/jobs"), 0);
    read_both(&near, "./sir.yaml");
    ck_assert_uint_eq(inputs_hash(&far), inputs_hash(&near));
    const Source *missing;
    ck_assert_int_eq(inputs_read(&far, (Position){scenario, 1, 1}, "no.csv", &missing, &error),
                     ORR_BAD_INPUT);
    assert_contains(error.text, "/jobs/../scenarios/no.csv");
    ck_assert_uint_eq(far.files.count, 2);
    ck_assert_str_eq(far.files.items[1]->name, "../scenarios/sir.yaml");
    inputs_free(&far);
    inputs_free(&near);
}

START_TEST(a_restored_set_never_reads_the_disk)
{
    Inputs inputs = {0};
    const Source *source;
    ck_assert_int_eq(inputs_restore(&inputs, "a", "x", 1, 0, &error), ORR_DAMAGED);
    assert_ok(inputs_restore(&inputs, "a", "x", 1, hash_text(0, "x"), &error), &error);
    assert_ok(inputs_read(&inputs, (Position){0}, "a", &source, &error), &error);
    ck_assert_str_eq(source->text, "x");
    ck_assert_int_eq(inputs_read(&inputs, (Position){source, 1, 1}, ORRERY_SOURCE_DIR "/README.md",
                                 &source, &error),
                     ORR_DAMAGED);
    inputs_free(&inputs);
}

START_TEST(a_stand_in_must_have_the_recorded_hash)
{
    Inputs first = {0}, later = {0};
    const char *found, *path = ORRERY_SOURCE_DIR "/README.md";
    assert_ok(inputs_record(&first, (Position){0}, path, &found, &error), &error);
    ck_assert_ptr_null(first.files.items[0]->source.text);
    assert_ok(inputs_restore(&later, "README.md", NULL, 0, first.files.items[0]->hash, &error),
              &error);
    assert_ok(inputs_record(&later, (Position){0}, path, &found, &error), &error);
    ck_assert_ptr_null(found);
    later.stand_in = ORRERY_SOURCE_DIR "/LICENSE";
    ck_assert_int_eq(inputs_record(&later, (Position){0}, path, &found, &error), ORR_BAD_INPUT);
    later.stand_in = path;
    assert_ok(inputs_record(&later, (Position){0}, path, &found, &error), &error);
    ck_assert_str_eq(found, path);
    inputs_free(&first);
    inputs_free(&later);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, names_and_hash_ignore_the_working_folder);
    tcase_add_test(tests, a_restored_set_never_reads_the_disk);
    tcase_add_test(tests, a_stand_in_must_have_the_recorded_hash);
}
