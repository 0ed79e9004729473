// Space stays bounded, and answers right, with no upkeep.
#include "store/upkeep.h"

enum { LOG_WINDOW = 262144, ROWS = 2000 };

static sqlite3_int64 file_size(sqlite3 *db) {
    return fetch_int(db, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
}

// Leaves the first row alone, so that a change to it can only be learnt from earlier entries.
static void update_rows(sqlite3 *db, int updates) {
    for (int done = 0; done < updates; done += ROWS - 1) run(db, "UPDATE t SET c0 = 1 - c0 WHERE rowid > 1");
}

TEST(a_reader_whose_place_is_gone_reads_the_source) {
    const char *path = scratch_path("db");
    sqlite3 *db = open_indexed(path, "", ROWS), *writer = open_without_extension(path);
    expect_sound(db);
    run(writer, "UPDATE t SET c0 = 0.5, c1 = -50, c2 = 2 WHERE rowid = 1");
    update_rows(writer, 2 * LOG_WINDOW);
    sqlite3_int64 size = file_size(writer);
    update_rows(writer, LOG_WINDOW);
    ck_assert_int_lt(file_size(writer), size + size / 10);
    ck_assert_int_lt(file_size(writer), 10000000);
    for (int round = 0; round < 2; round++, db = open_database(path)) {
        EXPECT_ROWS(db, "1|0.0", NEAREST " LIMIT 1");
        expect_sound(db);
    }
    run(db, OPTIMIZE);
    expect_sound(open_database(path));
}

TEST(a_trimmed_log_may_be_rolled_back) {
    sqlite3 *db = open_indexed(":memory:", "", ROWS);
    run(db, "BEGIN; UPDATE t SET c1 = 0 WHERE rowid = 1");
    update_rows(db, LOG_WINDOW + 5 * ROWS);
    expect_sound(db);
    run(db, "ROLLBACK");
    expect_sound(db);
}

TEST(churn_leaves_a_file_close_to_a_fresh_one) {
    sqlite3 *db = open_indexed(":memory:", ", id INTEGER PRIMARY KEY", ROWS);
    Random random = {4};
    for (int round = 0; round < 10; round++) {
        run(db, "DELETE FROM t WHERE id IN (SELECT id FROM t ORDER BY id * 7919 %% 1009 LIMIT %d)",
            ROWS / 10 * 9);
        insert_random_rows(db, &random, "t", SHAPES, ROWS / 10 * 9);
        expect_answers(db, "nn", plain_model);
    }
    run(db, OPTIMIZE "; VACUUM");
    expect_sound(db);
    sqlite3 *fresh = open_indexed(":memory:", ", id INTEGER PRIMARY KEY", ROWS);
    run(fresh, "VACUUM");
    ck_assert_int_le(4 * file_size(db), 5 * file_size(fresh));
}
