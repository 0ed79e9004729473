// Keeping the robust scale and the cost of a gap up to date never takes a pass over the source.
#include "store/upkeep.h"
#include "support/modelled.h"

static const char *const table_shapes[] = {"uug", "SXg", "XSne"};

static const char *const writes[] = {
    "UPDATE t SET c0 = 0.25 WHERE rowid = 10",          "UPDATE t SET c0 = 1e12 WHERE rowid = 20",
    "UPDATE t SET c1 = NULL WHERE rowid = 30",          "UPDATE t SET c2 = NULL WHERE rowid = 40",
    "UPDATE t SET c1 = 'ERR' WHERE rowid = 50",         "UPDATE t SET c0 = 0.5 WHERE rowid = 20",
    "DELETE FROM t WHERE c0 = (SELECT max(c0) FROM t)", "INSERT INTO t(c0) VALUES (NULL)",
};

enum { ROWS = 20000 };

static void expect_cheap_search(Oracle *oracle, sqlite3 *db, const char *write) {
    Work before = work_so_far(db);
    oracle->db = db;
    expect_exact_from(oracle, "nn", 7, 5);
    Work work = work_since(db, before);
    REQUIRE(!work.scans && !work.audits && !work.builds && work.rows_fetched < ROWS / 4,
            "%ld scans, %ld audits, %ld builds and %ld rows fetched\n  after: %s", work.scans, work.audits,
            work.builds, work.rows_fetched, write);
}

TEST_EACH(a_write_then_a_search_reads_few_rows, COUNT(table_shapes)) {
    const char *path = scratch_path("db");
    Model model = {.table = "t", .shapes = table_shapes[_i]};
    sqlite3 *db = open_database(path);
    create_random_table(db, &(Random){1}, "t", model.shapes, ROWS);
    index_as_modelled(db, model, 64);
    expect_answers(db, "nn", model);
    for (int i = 0; i < COUNT(writes); i++) {
        run(db, "%s", writes[i]);
        Oracle *oracle = oracle_load(db, model);
        sqlite3 *fresh = open_database(path);
        expect_cheap_search(oracle, db, writes[i]);
        expect_cheap_search(oracle, fresh, text_of("%s, on a new connection", writes[i]));
        close_database(fresh);
    }
}

TEST(a_long_run_of_updates_to_a_heavy_tailed_table_makes_no_pass) {
    Model model = {.table = "t", .shapes = "SXS"};
    Random random = {2};
    sqlite3 *db = open_memory();
    create_random_table(db, &random, "t", model.shapes, ROWS);
    index_as_modelled(db, model, 64);
    expect_answers(db, "nn", model);
    Work before = work_so_far(db);
    for (int i = 0; i < 200; i++) {
        const char *values = random_values(&random, model.shapes);
        run(db, "UPDATE t SET (c0, c1, c2) = (%s) WHERE rowid = %d;" NEAREST, values,
            1 + random_below(&random, ROWS));
    }
    Work work = work_since(db, before);
    ck_assert_int_eq(work.rows_replayed, 200);
    ck_assert_int_eq(work.scans + work.audits + work.builds, 0);
    expect_answers(db, "nn", model);
}

TEST(a_write_that_leaves_a_nearly_empty_column_alone_does_not_measure_it_again) {
    const char *path = scratch_path("db");
    Model model = {.table = "t", .shapes = "uu"};
    sqlite3 *db = open_database(path);
    create_random_table(db, &(Random){3}, "t", model.shapes, ROWS);
    run(db, "UPDATE t SET c1 = NULL WHERE rowid > 100");
    index_as_modelled(db, model, 64);
    run(db, "UPDATE t SET c0 = 0.25 WHERE rowid = 200; INSERT INTO t(c0) VALUES (0.5)");
    expect_cheap_search(oracle_load(db, model), open_database(path), "writes beside gaps");
}
