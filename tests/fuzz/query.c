// The input is a query, tried as text, as a BLOB and as arguments of aura_vector on indexes of each kind.
#include "fuzz/fuzz.h"

static const char *const indexes[] = {"plain", "mixed", "angles"};
static const char *const queries[] = {
    "CAST(?1 AS TEXT)", "?1", "aura_vector(CAST(?1 AS TEXT), 1, CAST(substr(?1, 4) AS TEXT))",
    "aura_vector(?1)",
    // A true aura_vector with bytes of the input in place of its end.
    ("CAST(substr(aura_vector(1.5, 'a', 2), 1, unicode(?1) % 32) || substr(?1, 2)"
     " AS BLOB)")};

enum { SEARCHES = COUNT(indexes) * COUNT(queries) };

static sqlite3 *db;
static sqlite3_stmt *searches[SEARCHES];

static void prepare_searches(void) {
    db = open_sample(150, "CREATE VIRTUAL TABLE plain USING aura_knn(t, exclude=price);"
                          "CREATE VIRTUAL TABLE mixed USING aura_knn(t, columns=(price, v), categorical=kind,"
                          " decimal=',', thousands='.', missing=(-1), normalize=zscore, metric=l1);"
                          "CREATE VIRTUAL TABLE angles USING aura_knn(t, columns=v, metric=cosine)");
    for (size_t i = 0; i < SEARCHES; i++) {
        char *sql = sqlite3_mprintf("SELECT id, dist, detail FROM %s WHERE query = %s AND k = 4"
                                    " AND method = :method",
                                    indexes[i / COUNT(queries)], queries[i % COUNT(queries)]);
        demand(db, sqlite3_prepare_v2(db, sql, -1, &searches[i], NULL) == SQLITE_OK, sql);
        sqlite3_free(sql);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!db) prepare_searches();
    for (size_t i = 0; i < SEARCHES; i++) {
        sqlite3_bind_blob64(searches[i], 1, data, size, SQLITE_STATIC);
        demand_exact(db, searches[i]);
    }
    return 0;
}
