// Which pairs of columns are places.
#include "support/test.h"
#include "tables/indexed.h"

// Each is a select list, the options, and the kinds that result.
static const char *const pairs[][3] = {
    {"n lat, n lon", "", "place, place"},
    {"n Longitude, n a, n LATITUDE", "", "place, numeric, place"},
    {"n pickup_lat, n dropoff_lat, n dropoff_lng, n pickup_long", "", "place, place, place, place"},
    {"n pickup_lat, n dropoff_lon", "", "numeric, numeric"},
    {"n lat, n lon", ", geo=none", "numeric, numeric"},
    {"n lat, n lon", ", types=(lat=number)", "numeric, numeric"},
    {"n lat, n lon", ", columns=lat", "numeric"},
    {"n y, n x, n a", ", columns=a, geo=(y, x)", "numeric, place, place"},
    {"iif(n <= 2, 99, n) lat, n lon", "", "place, place"},
    {"iif(n <= 3, 99, n) lat, n lon", "", "numeric, numeric"},
};

TEST_EACH(names_and_values_make_a_place, COUNT(pairs)) {
    sqlite3 *db = open_memory();
    create_counted_table(db, pairs[_i][0], 40);
    create_index(db, text_of("t%s", pairs[_i][1]));
    ck_assert_str_eq(figures_of(db, "kind"), pairs[_i][2]);
    EXPECT_ROWS(db, "1", "SELECT count(*) FROM nn WHERE query_id = 9 AND k = 1");
}

TEST(a_place_outlives_an_empty_table_renames_and_rebuilds) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(x REAL, y REAL, lon REAL, lat REAL); CREATE VIRTUAL TABLE told USING aura_knn(t, "
            "columns=(x, y), geo=(y, x))");
    create_index(db, "t, exclude=(x, y)");
    run(db, "INSERT INTO t VALUES (179.5, 0, 179.5, 0), (170, 0, 170, 0); ALTER TABLE t RENAME lat TO a; "
            "ALTER TABLE t RENAME y TO b");
    for (int i = 0; i < 2; i++) {
        EXPECT_ROWS(db, "1|111.195", "SELECT id, round(dist, 3) FROM nn('[-179.5, 0]', 1)");
        EXPECT_ROWS(db, "1|111.195", "SELECT id, round(dist, 3) FROM told('{\"b\": 0, \"x\": -179.5}', 1)");
        run(db, "INSERT INTO nn(nn) VALUES ('rebuild'); INSERT INTO told(told) VALUES ('rebuild')");
    }
    expect_error(db, "off the globe", "SELECT * FROM nn('[0, 91]', 1)");
}

TEST(stored_numbers_do_not_become_a_place) {
    sqlite3 *db = open_memory();
    create_counted_table(db, "n * 100 lat, n lon", 20);
    create_index(db, "t");
    run(db, "UPDATE t SET lat = lat / 100; INSERT INTO nn(nn) VALUES ('optimize'), ('rebuild')");
    ck_assert_str_eq(figures_of(db, "kind"), "numeric, numeric");
}

TEST(a_place_has_one_weight_and_geo_lets_no_stray_by) {
    sqlite3 *db = open_memory();
    create_counted_table(db, "n lat, n lon, n a", 40);
    create_index(db, "t, weights=(lon=2)");
    ck_assert_str_eq(figures_of(db, "weight"), "2.0, 2.0, 1.0");
    create_index(db, "t, weights=(lat=2, lon=2)");
    expect_refusal(db, "t, weights=(lat=2, lon=3)", "one weight|geo=none");
    run(db, "UPDATE t SET lat = 91 WHERE rowid = 7");
    expect_refusal(db, "t, geo=(lat, lon)", "row 7|off the globe");
}
