// Places are compared over the sphere, in every form of query.
#include "support/modelled.h"
#include "support/test.h"

#define KM_A_DEGREE 111.1950802335329

// Each makes a latitude and a longitude of two uniform values.
static const char *const regions[] = {
    "180 * c0 - 90 AS lat, 360 * c1 - 180 AS lon",
    "20 + 50 * c0 AS lat, -170 + 100 * c1 AS lon",
    "4 * c0 - 19 AS lat, iif(c1 < 0.5, 180 - c1, c1 - 180.5) AS lon",
    "90 - c0 AS lat, 360 * c1 - 180 AS lon",
    "max(c0 - 90.1, -90) AS lat, 360 * c1 AS lon",
    "51.5 + c0 / 100 AS lat, (c1 - 0.5) / 100 AS lon",
};

static sqlite3 *open_region(const char *region, int rows) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){1}, "uniform", "uu", rows);
    run(db,
        "CREATE TABLE t AS SELECT 'field ' || rowid AS name, %s FROM uniform;"
        "CREATE VIRTUAL TABLE nn USING aura_knn(t)",
        region);
    return db;
}

static const Model place_alone = {.table = "t", .columns = "lat, lon", .shapes = "ne"};

TEST_EACH(with_no_options_the_nearest_place_is_right_in_km, COUNT(regions)) {
    sqlite3 *db = open_region(regions[_i], 1500);
    Oracle *oracle = oracle_load(db, place_alone);
    for (int kernel = 0; use_next_kernel(db, &kernel);)
        for (int id = 1 + kernel; id <= oracle->rows; id += 60)
            expect_exact_from(oracle, "nn", id, 1 + id % 7);
    static const char *const queries[] = {"90, 0",     "-90, 77",        "-17, 180",
                                          "-17, -180", "-51.5, 179.999", "0, 360"};
    for (int i = 0; i < COUNT(queries); i++) expect_exact_query(oracle, "nn", queries[i], 5);
    expect_true_info(oracle, "nn");
}

TEST(the_date_line_and_the_poles_are_no_barrier) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(lat, lon); INSERT INTO t VALUES (0, 179.5), (0, -179.5), (0, 177.5),"
            " (89, 0), (89, 180), (86, 0), (-90, 10), (-90, -120), (10, 180), (10, -180);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    Hit expected[] = {{2, KM_A_DEGREE}, {5, 2 * KM_A_DEGREE}, {8, 0}, {10, 0}};
    expect_same_hits(fetch_hits(db, "SELECT nn.id, dist FROM json_each('[1, 4, 7, 9]') AS origin, nn"
                                    " WHERE query_id = origin.value AND k = 1"),
                     (Hits){4, expected}, 1e-12, "places");
}

TEST(a_far_place_is_wild_but_still_found) {
    sqlite3 *db = open_region(regions[5], 500);
    run(db, "INSERT INTO t VALUES ('null island', 0, 0), ('unknown', NULL, 0.001)");
    Oracle *oracle = oracle_load(db, place_alone);
    EXPECT_ROWS(db, "501|lat\n501|lon", "SELECT id, name FROM aura_problems('nn')");
    expect_true_info(oracle, "nn");
    expect_exact_query(oracle, "nn", "1, 1", 3);
    expect_exact_from(oracle, "nn", 7, 600);
}

static Oracle *load_mixed(Metric metric) {
    Model model = {.table = "t", .shapes = "UNEc", .weights = (double[]){1, 3, 3, 0.5}, .metric = metric};
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){2}, "t", model.shapes, 900);
    index_as_modelled(db, model, 32);
    return oracle_load(db, model);
}

#define NEAR_FIJI "0.5, -17, 179.9, 'red'"

static Hits keep_multiples(Hits ranking, int divisor) {
    Hits kept = {0, scratch_alloc((size_t)ranking.count, sizeof(Hit))};
    for (int i = 0; i < ranking.count; i++)
        if (ranking.at[i].id % divisor == 0) kept.at[kept.count++] = ranking.at[i];
    return kept;
}

TEST_EACH(streams_filters_and_radii_work_with_places, 4) {
    Oracle *oracle =
        _i < 2 ? load_mixed((Metric)_i) : oracle_load(open_region(regions[_i], 900), place_alone);
    const char *values = _i < 2 ? NEAR_FIJI : "-17, 179.9";
    const char *select = text_of("SELECT id, dist FROM nn WHERE query = aura_vector(%s)", values);
    Hits ranking = oracle_rank(oracle, oracle_point(oracle, values));
    expect_nearest(oracle, ranking, oracle->rows, select);
    expect_nearest(oracle, ranking, 40,
                   text_of("%s AND dist < %!.17g", select, (ranking.at[39].dist + ranking.at[40].dist) / 2));
    for (int divisor = 2; divisor < 200; divisor *= 7) {
        Hits kept = keep_multiples(ranking, divisor);
        expect_nearest(
            oracle, kept, 6,
            text_of("%s AND id IN (SELECT rowid FROM t WHERE rowid %% %d = 0) ORDER BY dist LIMIT 6", select,
                    divisor));
        expect_nearest(oracle, kept, 6, text_of("%s AND id %% %d = 0 LIMIT 6", select, divisor));
    }
}

TEST_EACH(detail_gives_a_place_one_term, 2) {
    Oracle *oracle = load_mixed((Metric)_i);
    EXPECT_ROWS(oracle->db, "c0\nc1,c2\nc3",
                "SELECT key FROM nn(aura_vector(" NEAR_FIJI "), 1), json_each(detail)");
    const double *query = oracle_point(oracle, NEAR_FIJI);
    Hits terms =
        fetch_hits(oracle->db, "SELECT id, detail ->> '$.\"c1,c2\"' FROM nn(aura_vector(" NEAR_FIJI "))");
    ck_assert_int_eq(terms.count, oracle->rows);
    for (const Hit *term = terms.at; term < terms.at + terms.count; term++) {
        double due = oracle_column_term(oracle, 1, oracle_row(oracle, oracle_find(oracle, term->id)), query);
        REQUIRE(is_close(term->dist, due, 1e-11), "row %lld has %.17g, not %.17g", term->id, term->dist, due);
    }
}

TEST(a_missing_place_whose_cost_overflows_is_still_a_neighbor) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a, lat, lon); INSERT INTO t VALUES (1, 0, 0), (2, 1e-160, 0), (3, NULL, NULL);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(a, lat, lon), weights=(lat=1e150))");
    EXPECT_ROWS(db, "1|1\n2|1\n3|1", "SELECT id, dist > 1e308 FROM nn('[1, 45, 45]', 3)");
}
