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

TEST_EACH(each_format_is_read_and_kept_up, 2) {
    const char *path = scratch_path("db");
    copy_file(text_of("tests/fixtures/format%d.db", _i + 1), path);
    close_database(open_stored(text_of("file:%s?mode=ro", path)));
    sqlite3 *db = open_stored(path);
    ck_assert_int_gt(fetch_int(db, "SELECT aura_info('nn') ->> 'pending'"), 0);
    expect_fixture_sound(db);
    ck_assert_int_eq(work_so_far(db).builds, 0);
    expect_followed_cheaply(db, "UPDATE t SET c0 = 1 - c0 WHERE id = 3", "nn", plain_model);
    run(db, "UPDATE t SET c0 = 1 - c0 WHERE c2 = 1;" OPTIMIZE);
    expect_fixture_sound(open_stored(path));
}

// Numbers of 17 digits, as text, which SQLite 3.40.1 and later versions do not all round alike.
TEST(numbers_held_as_text_pass_the_check_under_any_sqlite) {
    const char *path = scratch_path("db");
    copy_file("tests/fixtures/format1-text.db", path);
    sqlite3 *db = open_database(path);
    run(db, INTEGRITY_CHECK);
    EXPECT_ROWS(db, "ok", "PRAGMA quick_check");
    // As if this SQLite read every value one step higher than the one that stored the index.
    sqlite3_stmt *update = prepare(db, "UPDATE t SET c0 = ? WHERE rowid = ?");
    Hits rows = fetch_hits(db, "SELECT rowid, c0 + 0.0 FROM t");
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    for (const Hit *row = rows.at; row < rows.at + rows.count; row++) {
        sqlite3_bind_double(update, 1, nextafter(row->dist, INFINITY));
        sqlite3_bind_int64(update, 2, row->id);
        next_row(update);
        sqlite3_reset(update);
    }
    sqlite3_finalize(update);
    run(open_database(path), INTEGRITY_CHECK);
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
