#include <malloc.h>

#include "support/suite.h"

int main(int argc, char **argv)
{
    (void)argc;
    mallopt(M_PERTURB, 0xfe); /* Fills malloc's new bytes with 1, so none pass for zeroed. */
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120); /* only a guard against hangs: sanitizers are slow */
    add_tests(tests);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
