// Databases that earlier versions wrote still open, and those of later versions are refused.
#include "store/upkeep.h"
#include "support/modelled.h"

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

static void expect_read_as_modelled(sqlite3 *db, const char *index, Model model) {
    const Oracle *oracle = oracle_load(db, model);
    expect_answers(db, index, model);
    expect_true_info(oracle, index);
    expect_true_problems(oracle, index);
    ck_assert_int_eq(work_so_far(db).builds, 0);
}

TEST(every_kind_is_read_from_format_2) {
    const char *path = scratch_path("db");
    Model model = {.table = "trips", .shapes = "nedulwhij"};
    copy_file("tests/fixtures/format2.db", path);
    sqlite3 *reader = open_database(text_of("file:%s?mode=ro", path));
    expect_read_as_modelled(reader, "kinds", model);
    EXPECT_ROWS(reader, "5|fare\n6|day\n19|fare", "SELECT id, name FROM aura_problems('kinds')");
    run(open_database(path),
        "INSERT INTO kinds(kinds) VALUES ('integrity-check');"
        "UPDATE trips SET lat = lat + 1 WHERE rowid = 1; INSERT INTO kinds(kinds) VALUES ('optimize')");
    expect_read_as_modelled(open_database(path), "kinds", model);
}

// Release 0.1.0 indexed t(lat, lon, height), which has gaps, a blank row and a wild height: as `nn` with no
// options, and as `ranged` with normalize=range.
TEST_EACH(format_1_keeps_its_columns_and_takes_the_present_distance, 2) {
    const char *path = scratch_path("db");
    copy_file("tests/fixtures/format1-places.db", path);
    sqlite3 *reader = open_database(text_of("file:%s?mode=ro", path));
    expect_read_as_modelled(reader, "nn", (Model){.table = "t"});
    expect_read_as_modelled(reader, "ranged", (Model){.table = "t", .normalize = NORMALIZE_RANGE});
    EXPECT_ROWS(reader, "20|height", "SELECT id, name FROM aura_problems('nn')");
    run(open_database(path), INTEGRITY_CHECK "; UPDATE t SET lat = 41 WHERE rowid = 1; %s",
        _i ? REBUILD : OPTIMIZE);
    expect_read_as_modelled(open_database(path), "nn", (Model){.table = "t"});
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
