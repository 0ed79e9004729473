// aura_impute.
#include "analysis/setups.h"

static bool is_donor(const Oracle *oracle, int row, int column) {
    return !isnan(oracle_row(oracle, row)[oracle->columns[column].first]) &&
           !oracle_is_wild(oracle, row, column);
}

// The k nearest rows that have a tame value in the column. A blank row draws on all of them.
static Hits donors_for(const Oracle *oracle, int row, int column, int k) {
    Hits ranking = oracle_rank_from(oracle, oracle->ids[row]);
    Hits donors = {0, scratch_alloc((size_t)oracle->rows, sizeof(Hit))};
    for (int i = 0; ranking.count ? i < ranking.count && donors.count < k : i < oracle->rows; i++) {
        Hit hit = ranking.count ? ranking.at[i] : (Hit){oracle->ids[i], 0};
        if (is_donor(oracle, oracle_find(oracle, hit.id), column)) donors.at[donors.count++] = hit;
    }
    return donors;
}

static void expect_imputed(const Oracle *oracle, int row, int column, int k) {
    Hits donors = donors_for(oracle, row, column, k);
    sqlite3_str *ids = sqlite3_str_new(NULL);
    for (int i = 0; i < donors.count; i++) sqlite3_str_appendf(ids, "%s%lld", i ? "," : "", donors.at[i].id);
    const char *from =
        text_of("FROM json_each('[%z]') AS donor JOIN t ON t.rowid = donor.value", sqlite3_str_finish(ids));
    const char *found =
        text_of("SELECT value FROM filled WHERE id = %lld AND name = 'c%d'", oracle->ids[row], column);
    if (oracle->attributes[column].categorical)
        expect_same_result(
            oracle->db, found,
            text_of("SELECT c%d %s GROUP BY 1 ORDER BY count(*) DESC, min(donor.key) LIMIT 1", column, from));
    else
        REQUIRE(is_close(fetch_double(oracle->db, "%s", found),
                         fetch_double(oracle->db, "SELECT avg(c%d) %s", column, from), 1e-12),
                "wrong mean of %d rows: %s", k, found);
}

TEST_EACH(impute_fills_every_gap_from_rows_that_have_it, 8) {
    const Setup setups[] = {{"bins=8", {.shapes = "UGTS"}}, SETUPS[4], SETUPS[5], SETUPS[WEIGHTLESS]};
    int k = _i % 2 ? 6 : 1, gaps = 0;
    const Oracle *oracle = open_setup(setups[_i / 2], 300);
    if (_i < 2) {
        run(oracle->db, "INSERT INTO t VALUES (NULL, NULL, NULL, 1), (NULL, 'NA', '', NULL)");
        oracle = oracle_load(oracle->db, oracle->model);
        run(oracle->db, "UPDATE t SET c1 = nullif(c1, 'NA'), c2 = nullif(c2, '')");
    }
    run(oracle->db, "CREATE TABLE filled AS SELECT id, name, value FROM aura_impute('nn', %d)", k);
    for (int row = 0; row < oracle->rows; row++)
        for (int column = 0; column < oracle->width; column++)
            if (isnan(oracle_row(oracle, row)[column])) {
                expect_imputed(oracle, row, column, k);
                gaps++;
            }
    ck_assert_int_gt(gaps, 50);
    ck_assert_int_eq(fetch_int(oracle->db, "SELECT count(*) FROM filled"), gaps);
}

// Writes the imputed values into a copy of the table, and reads that as the index would.
static const Oracle *load_filled_copy(const Oracle *oracle, int k) {
    run(oracle->db,
        "CREATE TABLE filled AS SELECT * FROM aura_impute('nn', %d); CREATE TABLE copy(%s);"
        "INSERT INTO copy(rowid, %s) SELECT rowid, * FROM t",
        k, column_names(oracle->model.shapes), column_names(oracle->model.shapes));
    for (int column = 0; column < oracle->column_count; column++)
        run(oracle->db, "UPDATE copy SET c%d = value FROM filled WHERE id = copy.rowid AND name = 'c%d'",
            column, column);
    Model model = oracle->model;
    model.table = "copy";
    return oracle_load(oracle->db, model);
}

static const double *mean_of(const Oracle *oracle, Hits donors, OracleColumn column) {
    double *mean = scratch_alloc((size_t)column.width, sizeof *mean);
    for (int donor = 0; donor < donors.count; donor++)
        for (int i = 0; i < column.width; i++)
            mean[i] +=
                oracle_row(oracle, oracle_find(oracle, donors.at[donor].id))[column.first + i] / donors.count;
    if (!oracle->attributes[column.first].in_place) return mean;
    double height = hypot(hypot(mean[0], mean[1]), mean[2]) / 6371.0088;
    for (int axis = 0; axis < 3; axis++) mean[axis] /= height;
    return mean;
}

TEST_EACH(each_kind_is_imputed_as_its_mean_in_its_own_form, 4) {
    const Setup setups[] = {{"geo=(c1, c2), types=(c3=date, c4=log)", {.shapes = "xNeDL"}},
                            SETUPS[LONE_PLACE],
                            SETUPS[DOUBLES],
                            SETUPS[DOUBLES_UNDER_COSINE]};
    const Oracle *oracle = open_setup(setups[_i], 300);
    for (int column = 0; column < oracle->column_count; column++)
        if (oracle->columns[column].shape == 'e')
            run(oracle->db, "UPDATE t SET c%d = NULL WHERE c%d IS NULL", column, column - 1);
    const Oracle *filled = load_filled_copy(oracle, 4);
    for (int row = 0; row < oracle->rows; row++)
        for (int c = 0; c < oracle->column_count; c++) {
            OracleColumn column = oracle->columns[c];
            if (!isnan(oracle_row(oracle, row)[column.first])) continue;
            const double *due = mean_of(oracle, donors_for(oracle, row, c, 4), column);
            const double *found = oracle_row(filled, row) + column.first;
            // A date is written to the second.
            for (int i = 0; i < column.width; i++)
                REQUIRE(fabs(found[i] - due[i]) < (column.shape == 'd' ? 1.0 / 86400 : 1e-9),
                        "c%d of row %lld is %.17g, not %.17g", c, oracle->ids[row], found[i], due[i]);
        }
}

TEST(a_wild_value_is_no_donor) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a, b); " SERIES "INSERT INTO t SELECT i, iif(i = 10, 1e6, i) FROM n", 19);
    run(db, "INSERT INTO t VALUES (10, NULL), (NULL, NULL); CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    EXPECT_ROWS(db, "20|b|10.0\n21|a|10.0\n21|b|10.0", "SELECT * FROM aura_impute('nn', 2)");
    EXPECT_ROWS(db, "10.0", "SELECT value FROM aura_impute('nn', 2) WHERE id = 20");
}

TEST(a_column_that_only_blank_rows_have_gives_its_mean) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a, b); INSERT INTO t VALUES (1, NULL), (NULL, 2), (NULL, 4);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t, weights=(b=0))");
    EXPECT_ROWS(db, "1|b|3.0\n2|a|1.0\n3|a|1.0", "SELECT * FROM aura_impute('nn', 1)");
}

// Towns at (-17, 180), across the date line, and at (51, 0) and (51, 100). `size` tells only those two apart.
TEST_EACH(half_a_place_gets_the_half_that_goes_with_it, 3) {
    static const char *const options[] = {"columns=(lon, size, lat)",
                                          "columns=(lon, size, lat), weights=(lat=0)", "columns=(lon, lat)"};
    const char *rounded =
        "SELECT id, name, abs(round(value)) FROM aura_impute('nn', 10) WHERE name <> 'size' AND %s";
    sqlite3 *db = open_memory();
    run(db,
        "CREATE TABLE t(lon, size, lat); " SERIES "INSERT INTO t SELECT"
        " CASE i %% 3 WHEN 0 THEN iif(i %% 2, 179.9, -179.9) WHEN 1 THEN 0 ELSE 100 END, i %% 3 = 2,"
        " iif(i %% 3, 51, -17) FROM n; CREATE VIRTUAL TABLE nn USING aura_knn(t, %s)",
        150, options[_i]);
    run(db, "INSERT INTO t VALUES (NULL, 0, -17), (180, 0, 'ERR'), ('0.5', 0, 95), (260, NULL, NULL), ('', "
            "1, '51')");
    EXPECT_ROWS(db, "151|lon|180.0\n152|lat|17.0\n153|lat|51.0\n154|lat|17.0", rounded, "id < 155");
    if (_i < 2) EXPECT_ROWS(db, "155|lon|100.0", rounded, "id = 155");
    expect_same_under_any_config(db, "SELECT id, name, quote(value) FROM aura_impute('nn', 3)");
    run(db, "DELETE FROM t WHERE rowid NOT IN (151, 154)");
    EXPECT_ROWS(db, "151|lon|NULL\n154|lat|NULL", rounded, "1");
}

TEST(impute_takes_what_rows_there_are) {
    sqlite3 *db = open_memory();
    run(db,
        "CREATE TABLE t(a, b, colour); INSERT INTO t VALUES (1, 10, 'Red'), (2, 30, 'Red'), (3, 50, 'blue');"
        "CREATE VIRTUAL TABLE nn USING aura_knn(t, categorical=colour, missing=(b=-200))");
    EXPECT_ROWS(db, "", "SELECT * FROM aura_impute('nn', 2)");
    run(db, "INSERT INTO t VALUES (3, -200, ''), (NULL, 'NA', NULL)");
    EXPECT_ROWS(db, "4|b|30.0\n4|colour|Red\n5|a|2.25\n5|b|30.0\n5|colour|Red",
                "SELECT * FROM aura_impute('nn', 9223372036854775807) ORDER BY id, name");
    run(db, "UPDATE t SET b = f.value FROM aura_impute('nn', 1) AS f WHERE f.id = t.rowid AND f.name = 'b'");
    EXPECT_ROWS(db, "50.0\n30.0", "SELECT b FROM t WHERE rowid > 3");
}

TEST(impute_does_not_depend_on_the_configuration) {
    expect_same_under_any_config(open_setup(SETUPS[5], 1500)->db,
                                 "SELECT id, name, quote(value) FROM aura_impute('nn', 4)");
}

// One row finds its donors in other ways than the whole table does, which depend on how rare they are.
TEST_EACH(one_row_is_imputed_as_in_the_whole_table, 4) {
    static const char *const kept[] = {"rowid % 2", "rowid % 40 = 0", "rowid % 1000 = 3", "c0 < 0.1"};
    sqlite3 *db = open_setup((Setup){"categorical=c3, weights=(c4=0)", {.shapes = "UTVCU"}}, 3000)->db;
    run(db, "UPDATE t SET c1 = NULL, c3 = NULL WHERE NOT coalesce(%s, 0)", kept[_i]);
    run(db, "CREATE TABLE asked AS SELECT rowid AS id, 1 + (abs(rowid) > 1500) * 4 AS n FROM t WHERE rowid "
            "%% 3 = 0");
    expect_same_result(db,
                       "SELECT id, (SELECT group_concat(name || quote(value)) FROM aura_impute('nn', n) f "
                       "WHERE f.id = asked.id) AS filled "
                       "FROM asked WHERE filled NOT NULL ORDER BY id",
                       "SELECT id, group_concat(name || quote(value)) FROM "
                       "(SELECT * FROM aura_impute('nn', 1) WHERE abs(id) <= 1500 UNION ALL SELECT * FROM "
                       "aura_impute('nn', 5) WHERE abs(id) > 1500) "
                       "WHERE id % 3 = 0 GROUP BY id");
}
