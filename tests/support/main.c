// Runs every registered test. Check's variables apply: CK_RUN_SUITE, CK_RUN_CASE, CK_FORK, CK_VERBOSITY.
// A test's name is also its tag, so CK_EXCLUDE_TAGS takes a list of tests to leave out.
#include "support/test.h"

// Only a hang should reach this, even under an emulator.
enum { TIMEOUT_SECONDS = 300 };

static SRunner *runner;

static void clean_up(void) {
    close_all_databases();
    release_scratch();
}

void register_test(const char *file, const TTest *test, int count) {
    static Suite *suite;
    static const char *suite_file;
    if (!runner) runner = srunner_create(NULL);
    if (!suite || strcmp(suite_file, file) != 0) {
        suite_file = file;
        suite = suite_create(file);
        srunner_add_suite(runner, suite);
    }
    TCase *test_case = tcase_create(test->name);
    tcase_set_tags(test_case, test->name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(test_case, NULL, clean_up);
    tcase_add_loop_test(test_case, test, 0, count);
    suite_add_tcase(suite, test_case);
}

int main(void) {
    printf("SQLite %s\n", sqlite3_libversion());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
