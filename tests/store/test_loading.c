// Loading the library twice, into two copies of SQLite, and with too little memory.
#include "store/faults.h"
#include "store/upkeep.h"

#include <dlfcn.h>

TEST(loading_twice_leaves_open_indexes_under_the_same_settings) {
    sqlite3 *db = open_indexed(":memory:", "", 200);
    run(db, "SELECT aura_config('cache_mb', 7)");
    load_extension(db);
    run(db, "SELECT aura_config('kernel', 'scalar'); %s", SOME_WRITES);
    EXPECT_ROWS(db, "scalar|7", "SELECT aura_info('nn') ->> 'kernel', aura_config('cache_mb')");
    expect_sound(db);
}

// A sanitizer cannot live with a library that prefers its own symbols.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAN_LOAD_SECOND_SQLITE 0
#else
#define CAN_LOAD_SECOND_SQLITE 1
#endif

#define FUNCTION_OF(library, name)                                                                           \
    __typeof__(name) *other_##name;                                                                          \
    *(void **)&other_##name = dlsym(library, #name)

TEST_EACH(a_second_copy_of_sqlite_needs_a_second_copy_of_the_library, CAN_LOAD_SECOND_SQLITE) {
    sqlite3 *db = open_indexed(":memory:", "", 50), *second = NULL;
    Dl_info first;
    ck_assert(dladdr(sqlite3_libversion(), &first));
    copy_file(first.dli_fname, scratch_path("sqlite.so"));
    void *library = dlopen(scratch_path("sqlite.so"), RTLD_NOW | RTLD_DEEPBIND);
    REQUIRE(library, "%s", dlerror());
    FUNCTION_OF(library, sqlite3_open);
    FUNCTION_OF(library, sqlite3_enable_load_extension);
    FUNCTION_OF(library, sqlite3_load_extension);
    FUNCTION_OF(library, sqlite3_exec);
    ck_assert_int_eq(other_sqlite3_open(":memory:", &second), SQLITE_OK);
    other_sqlite3_enable_load_extension(second, 1);

    char *error = NULL;
    const char *entry = "sqlite3_auraknn_init";
    ck_assert_int_eq(other_sqlite3_load_extension(second, getenv("AURAKNN_LIBRARY"), entry, &error),
                     SQLITE_ERROR);
    ck_assert_ptr_nonnull(strstr(error, "another copy of SQLite"));
    copy_file(getenv("AURAKNN_LIBRARY"), scratch_path("auraknn.so"));
    ck_assert_int_eq(other_sqlite3_load_extension(second, scratch_path("auraknn.so"), entry, &error),
                     SQLITE_OK);
    ck_assert_int_eq(
        other_sqlite3_exec(second, "CREATE TABLE t(c0, c1, c2);" CREATE_INDEX ";" NEAREST, NULL, NULL, NULL),
        SQLITE_OK);
    expect_sound(db);
}

TEST(a_failed_load_leaves_nothing_behind) {
    const char *library = getenv("AURAKNN_LIBRARY");
    install_fault(FAULT_SQLITE_MEMORY);
    int failures = 0;
    for (int events = 0, struck = true; struck; events++) {
        sqlite3 *db = open_without_extension(":memory:");
        sqlite3_enable_load_extension(db, 1);
        arm_fault(db, events, false);
        int code = sqlite3_load_extension(db, library, "sqlite3_auraknn_init", NULL);
        struck = disarm_fault(db);
        // SQLite's own last step may fail too, and it then keeps the library loaded.
        if (code == SQLITE_ERROR) {
            failures++;
            expect_error(db, "no such function", "SELECT aura_version()");
        }
        close_database(db);
    }
    ck_assert_int_gt(failures, 10);
}
