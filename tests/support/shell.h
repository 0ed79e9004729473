// The stock sqlite3 shell, as users run it.
#ifndef TESTS_SHELL_H
#define TESTS_SHELL_H

#include <stdbool.h>

// Runs a script with the library under test in place of ./auraknn, and returns all that it prints.
// `succeeded` may be NULL.
char *run_in_shell(const char *script_path, bool *succeeded);

#endif
