// How tests are declared, with nothing of SQLite. They register themselves: a file is a suite.
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// `TEST_EACH(name, 3) { ... }` runs its body in three processes, with `_i` from 0 to 2.
#define TEST_EACH(name, count)                                                                               \
    static const TTest *name;                                                                                \
    __attribute__((constructor)) static void name##_register(void) {                                         \
        register_test(__FILE__, name, count);                                                                \
    }                                                                                                        \
    START_TEST(name)

#define TEST(name) TEST_EACH(name, 1)

// Check's own assertions write to a file each time they pass, which is too slow for inner loops.
#define REQUIRE(condition, ...)                                                                              \
    do {                                                                                                     \
        if (!(condition)) ck_abort_msg(__VA_ARGS__);                                                         \
    } while (0)

void register_test(const char *file, const TTest *test, int count);

#endif
