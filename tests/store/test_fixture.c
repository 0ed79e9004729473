// Databases that earlier versions wrote still open, and those of later versions are refused.
#include "store/upkeep.h"

static void expect_fixture_sound(sqlite3 *db) {
    const double weights[] = {2, 1, 1};
    expect_sound(db);
    expect_answers(db, "mixed",
                   (Model){"t", "c0, nullif(c2, 4), kind", "uuc", weights, NORMALIZE_ZSCORE, METRIC_L1});
    expect_answers(db, "angles", (Model){.table = "t", .columns = "v", .metric = METRIC_COSINE});
    run(db, "INSERT INTO mixed(mixed) VALUES ('integrity-check');"
            "INSERT INTO angles(angles) VALUES ('integrity-check')");
}

TEST(format_1_is_read_and_kept_up) {
    const char *path = scratch_path("db");
    copy_file("tests/fixtures/format1.db", path);
    sqlite3 *db = open_database(path);
    // Were the stored index ignored and made again from the source, nothing would be pending.
    ck_assert_int_gt(fetch_int(db, "SELECT aura_info('nn') ->> 'pending'"), 0);
    expect_fixture_sound(db);
    run(db, "UPDATE t SET c0 = 1 - c0 WHERE c2 = 1;" OPTIMIZE);
    expect_fixture_sound(open_database(path));
}

TEST(a_newer_format_is_refused_by_name_and_left_alone) {
    sqlite3 *db = open_indexed(scratch_path("db"), "", 100);
    // A manifest in format 77: the version, then its checksum.
    const char *manifest = "4D000000F0866D50A81F94A7";
    run(db, "UPDATE nn_cmm SET bytes = x'%s' WHERE id = 0", manifest);
    db = open_database(scratch_path("db"));
    const char *const statements[] = {NEAREST, OPTIMIZE, REBUILD};
    for (int i = 0; i < COUNT(statements); i++) expect_error(db, "version 77|newer", "%s", statements[i]);
    EXPECT_ROWS(db, manifest, "SELECT hex(bytes) FROM nn_cmm WHERE id = 0");
    run(db, "%s DROP TABLE nn", SOME_WRITES);
    expect_no_trace(db);
}
