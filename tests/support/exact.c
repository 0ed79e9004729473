#include "support/test.h"

bool is_close(double found, double expected, double tolerance) {
    return found == expected || (isnan(found) && isnan(expected)) ||
           fabs(found - expected) <= tolerance * fmax(fabs(expected), 1e-3);
}

static void require_hit(bool right, int rank, Hit found, Hit expected, const char *context) {
    REQUIRE(right, "row %d is (%lld, %.17g), not (%lld, %.17g)\n  in: %.1500s", rank + 1, found.id,
            found.dist, expected.id, expected.dist, context);
}

static void require_count(int found, int expected, const char *context) {
    REQUIRE(found == expected, "%d rows, not %d\n  in: %.1500s", found, expected, context);
}

void expect_same_hits(Hits found, Hits expected, double tolerance, const char *context) {
    require_count(found.count, expected.count, context);
    for (int rank = 0; rank < found.count; rank++) {
        Hit hit = found.at[rank], due = expected.at[rank];
        require_hit(hit.id == due.id && is_close(hit.dist, due.dist, tolerance), rank, hit, due, context);
    }
}

// Equal rows tie however sums are rounded, so none may be found ahead of an equal row with a lower id.
static bool passes_its_equal(const Oracle *oracle, Hits ranking, int place, const bool *taken) {
    const double *own = oracle_row(oracle, oracle_find(oracle, ranking.at[place].id));
    for (int earlier = place - 1; earlier >= 0 && ranking.at[earlier].dist == ranking.at[place].dist;
         earlier--)
        if (!taken[earlier] && memcmp(own, oracle_row(oracle, oracle_find(oracle, ranking.at[earlier].id)),
                                      (size_t)oracle->width * sizeof *own) == 0)
            return true;
    return false;
}

void expect_nearest(const Oracle *oracle, Hits ranking, int k, const char *sql) {
    Hits found = fetch_hits(oracle->db, "%s", sql);
    require_count(found.count, k < ranking.count ? k : ranking.count, sql);
    bool *taken = scratch_alloc((size_t)ranking.count, sizeof *taken);
    for (int rank = 0; rank < found.count; rank++) {
        Hit hit = found.at[rank], due = ranking.at[rank];
        int place = rank;
        if (oracle->tolerance > 0 && hit.id != due.id)
            for (place = 0; place < ranking.count - 1 && ranking.at[place].id != hit.id;) place++;
        Hit own = ranking.at[place], before = rank ? found.at[rank - 1] : (Hit){0, -INFINITY};
        bool in_order = before.dist < hit.dist || (before.dist == hit.dist && before.id < hit.id);
        if (place != rank && passes_its_equal(oracle, ranking, place, taken)) in_order = false;
        taken[place] = true;
        require_hit(in_order && hit.id == own.id && is_close(hit.dist, own.dist, oracle->tolerance) &&
                        is_close(hit.dist, due.dist, oracle->tolerance),
                    rank, hit, due, sql);
    }
}

void expect_exact_query(Oracle *oracle, const char *index, const char *values, int k) {
    expect_nearest(
        oracle, oracle_rank(oracle, oracle_point(oracle, values)), k,
        text_of("SELECT id, dist FROM %s WHERE query = aura_vector(%s) AND k = %d", index, values, k));
}

void expect_exact_from(const Oracle *oracle, const char *index, sqlite3_int64 id, int k) {
    expect_nearest(oracle, oracle_rank_from(oracle, id), k,
                   text_of("SELECT id, dist FROM %s WHERE query_id = %lld AND k = %d", index, id, k));
}

void expect_exact_index(sqlite3 *db, const char *index, Model model, Random *random) {
    const Oracle *oracle = oracle_load(db, model);
    require_count((int)fetch_int(db, "SELECT aura_info(%Q) ->> 'rows'", index), oracle->rows, "aura_info");
    for (int round = 0; oracle->rows && round < 4; round++) {
        int k = round == 3 ? oracle->rows + 1 : 1 + random_below(random, 12);
        expect_exact_from(oracle, index, oracle->ids[random_below(random, oracle->rows)], k);
    }
}
