#include "support/modelled.h"

#include "support/test.h"

#include <ctype.h>

static const char *list_option(const char *name, const char *items) {
    return *items ? text_of(", %s=(%s)", name, items + 1) : "";
}

void index_as_modelled(sqlite3 *db, Model model, int bins) {
    static const char *const normalizations[] = {"robust", "range", "zscore", "none"};
    static const char *const metrics[] = {"l2", "l1", "cosine"};
    static const char *const type_names[] = {"date", "log", "float16", "float64", "int8"};
    static const char typed_shapes[] = "dlhwi";
    const char *categorical = "", *weights = "", *types = "", *geo = "";
    for (int i = 0; model.shapes[i]; i++) {
        int shape = tolower(model.shapes[i]);
        const char *typed = strchr(typed_shapes, shape);
        if (typed) types = text_of("%s,c%d=%s", types, i, type_names[typed - typed_shapes]);
        if (shape == 'c') categorical = text_of("%s,c%d", categorical, i);
        if (shape == 'n' || shape == 'e') geo = text_of("%s,c%d", geo, i);
        if (model.weights && shape != 'e') weights = text_of("%s,c%d=%!.17g", weights, i, model.weights[i]);
    }
    run(db,
        "DROP TABLE IF EXISTS nn;"
        "CREATE VIRTUAL TABLE nn USING aura_knn(%s, columns=(%s), bins=%d, normalize=%s, metric=%s%s%s%s%s)",
        model.table, column_names(model.shapes), bins, normalizations[model.normalize], metrics[model.metric],
        list_option("categorical", categorical), list_option("weights", weights), list_option("types", types),
        list_option("geo", geo));
}

static void expect_figure(const Oracle *oracle, const char *entry, const char *path, double due,
                          double slack) {
    double found = fetch_double(oracle->db, "SELECT %Q ->> '$.%s'", entry, path);
    REQUIRE(fabs(found - due) <= slack + 1e-13 * fabs(due) || (isnan(found) && isnan(due)),
            "%s is not %.17g in %.1500s", path, due, entry);
}

static void expect_true_entry(const Oracle *oracle, const char *entry, const OracleColumn *column) {
    const Attribute *attributes = oracle->attributes + column->first;
    double slack = attributes->in_place ? 1e-9 : 0;
    int gaps = 0;
    // A vector's means are shown only where some distance needs them.
    bool has_means = !attributes->in_vector;
    for (int row = 0; row < oracle->rows; row++) {
        if (!isnan(oracle_row(oracle, row)[column->first])) continue;
        gaps++;
        has_means |= attributes->weight > 0 && !oracle_is_blank(oracle, row);
    }
    // Each half of a place counts as missing wherever the other has no value.
    expect_figure(oracle, entry, "missing", gaps - column->bad, 0);
    expect_figure(oracle, entry, "bad", column->bad, 0);
    expect_figure(oracle, entry, "wild", column->wild, 0);
    if (attributes->categorical) return;
    expect_figure(oracle, entry, "scale", attributes->scale, slack);
    for (int i = 0; has_means && i < column->width; i++) {
        const char *element = column->width > 1 ? text_of("[%d]", i) : "";
        const Attribute *a = attributes + i;
        expect_figure(oracle, entry, text_of("mean%s", element), a->mean, slack + 1e-13 * a->deviation);
        expect_figure(oracle, entry, text_of("deviation%s", element), a->deviation, slack);
    }
}

void expect_true_info(const Oracle *oracle, const char *index) {
    const char *info = fetch_text(oracle->db, "SELECT aura_info(%Q)", index);
    expect_figure(oracle, info, "rows", oracle->rows, 0);
    for (int column = 0; column < oracle->column_count; column++)
        expect_true_entry(oracle, fetch_text(oracle->db, "SELECT %Q -> '$.columns[%d]'", info, column),
                          oracle->columns + column);
}

void expect_true_problems(const Oracle *oracle, const char *index) {
    int *counts = scratch_alloc(2 * (size_t)oracle->column_count, sizeof *counts);
    sqlite3_stmt *problems = prepare(oracle->db,
                                     "WITH c AS MATERIALIZED (SELECT key, value ->> 'name' AS name FROM "
                                     "json_each(aura_info(%Q), '$.columns'))"
                                     "SELECT id, key, reason GLOB 'wild: *', reason GLOB 'bad: *' FROM "
                                     "aura_problems(%Q) JOIN c USING (name)",
                                     index, index);
    while (next_row(problems)) {
        int row = oracle_find(oracle, sqlite3_column_int64(problems, 0));
        int column = sqlite3_column_int(problems, 1), wild = sqlite3_column_int(problems, 2);
        bool has_no_value = isnan(oracle_row(oracle, row)[oracle->columns[column].first]);
        REQUIRE(wild ? oracle_is_wild(oracle, row, column) : sqlite3_column_int(problems, 3) && has_no_value,
                "column %d of row %lld is not %s", column, oracle->ids[row], wild ? "wild" : "bad");
        counts[2 * column + wild]++;
    }
    sqlite3_finalize(problems);
    for (int column = 0; column < oracle->column_count; column++, counts += 2) {
        const OracleColumn *due = oracle->columns + column;
        REQUIRE(counts[0] == due->bad && counts[1] == due->wild,
                "column %d has %d bad and %d wild cells listed, not %d and %d", column, counts[0], counts[1],
                due->bad, due->wild);
    }
}
