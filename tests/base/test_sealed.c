/* Files that take their name only when whole. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sealed.h"
#include "support/suite.h"

static off_t size_of(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? facts.st_size : -1;
}

START_TEST(the_old_file_stays_until_the_new_is_committed)
{
    char home[] = "/tmp/orrery-test-XXXXXX";
    ck_assert(mkdtemp(home) && chdir(home) == 0);
    Error error;
    SealedFile kept, dropped;
    assert_ok(sealed_save("file", "old", 3, &error), &error);
    assert_ok(sealed_open(&kept, "file", &error), &error);
    assert_ok(sealed_open(&dropped, "file", &error), &error);
    assert_ok(sealed_write(&kept, "newer", 5, &error), &error);
    assert_ok(sealed_write(&dropped, "x", 1, &error), &error);
    sealed_discard(&dropped);
    ck_assert_int_eq(size_of("file"), 3);
    assert_ok(sealed_commit(&kept, &error), &error);
    sealed_discard(&kept);
    ck_assert_int_eq(size_of("file"), 5);
    ck_assert(unlink("file") == 0 && rmdir(home) == 0);

    char final[NAME_MAX + 1];
    ck_assert(sealed_final_name(kept.temporary.text, final));
    ck_assert_str_eq(final, "file");
}
END_TEST

START_TEST(other_names_are_not_taken_for_temporary_ones)
{
    const char *names[] = {".",
                           "file.tmp",
                           ".file.tmp",
                           "file.0123456789abcdef.tmp",
                           "..0123456789abcdef.tmp",
                           ".file.0123456789abcdeg.tmp",
                           ".file.0123456789abcdef.txt"};
    char final[NAME_MAX + 1];
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        ck_assert_msg(!sealed_final_name(names[i], final), "%s", names[i]);
}
END_TEST

START_TEST(a_failure_names_the_file_and_the_cause)
{
    Error error;
    ck_assert_int_eq(sealed_save("/dev/null/file", "", 0, &error), ORR_SYSTEM);
    ck_assert_str_eq(error.text, "cannot write '/dev/null/file': Not a directory");
    Path path;
    ck_assert_int_eq(path_format(&path, &error, "%*s", PATH_MAX, "x"), ORR_BAD_INPUT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_old_file_stays_until_the_new_is_committed);
    tcase_add_test(tests, other_names_are_not_taken_for_temporary_ones);
    tcase_add_test(tests, a_failure_names_the_file_and_the_cause);
}
