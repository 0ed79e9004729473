#include "support/oracle_parts.h"
#include "support/test.h"

Oracle *oracle_load(sqlite3 *db, Model model) {
    Oracle *oracle = scratch_alloc(1, sizeof *oracle);
    *oracle = (Oracle){.model = model, .db = db};
    sqlite3_stmt *rows = prepare(db, "SELECT %s, _rowid_ FROM %s ORDER BY _rowid_",
                                 model.columns ? model.columns : "*", model.table);
    oracle_lay_out(oracle, rows);
    size_t count = (size_t)oracle->rows, width = (size_t)oracle->width;
    oracle->ids = scratch_alloc(count, sizeof *oracle->ids);
    oracle->points = scratch_alloc(count * width, sizeof *oracle->points);
    for (size_t row = 0; row < count && next_row(rows); row++) {
        oracle->ids[row] = sqlite3_column_int64(rows, sqlite3_column_count(rows) - 1);
        oracle_read_point(oracle, rows, oracle->points + row * width, oracle->columns);
    }
    sqlite3_finalize(rows);
    oracle_measure(oracle);
    return oracle;
}

static int compare_ids(const void *left, const void *right) {
    sqlite3_int64 a = *(const sqlite3_int64 *)left, b = *(const sqlite3_int64 *)right;
    return (a > b) - (a < b);
}

int oracle_find(const Oracle *oracle, sqlite3_int64 id) {
    const sqlite3_int64 *found = bsearch(&id, oracle->ids, (size_t)oracle->rows, sizeof id, compare_ids);
    REQUIRE(found, "%s has no row %lld", oracle->model.table, id);
    return (int)(found - oracle->ids);
}

const double *oracle_row(const Oracle *oracle, int row) {
    return oracle->points + (size_t)row * (size_t)oracle->width;
}

const double *oracle_point(Oracle *oracle, const char *values) {
    double *point = scratch_alloc((size_t)oracle->width, sizeof *point);
    sqlite3_stmt *row = prepare(oracle->db, "SELECT %s", values);
    next_row(row);
    oracle_read_point(oracle, row, point, NULL);
    sqlite3_finalize(row);
    return point;
}

static bool has_no_value(const Oracle *oracle, const double *point) {
    for (int i = 0; i < oracle->width; i++) {
        const Attribute *a = &oracle->attributes[i];
        if (!isnan(point[i]) && a->weight > 0 && !isnan(a->min)) return false;
    }
    return true;
}

bool oracle_is_blank(const Oracle *oracle, int row) {
    return has_no_value(oracle, oracle_row(oracle, row));
}

double oracle_term(const Oracle *oracle, int attribute, double stored, double query) {
    const Attribute *a = &oracle->attributes[attribute];
    if (isnan(query) || isnan(a->min)) return 0;
    if (a->categorical) return stored == query ? 0 : a->weight;
    double difference = isnan(stored) ? hypot(query - a->mean, a->deviation) : fabs(stored - query);
    return a->weight * difference / a->scale;
}

static double cosine_distance(const double *stored, const double *query, int width) {
    long double dot = 0, stored_square = 0, query_square = 0;
    for (int i = 0; i < width; i++) {
        if (isnan(query[i])) continue;
        dot += (long double)stored[i] * query[i];
        stored_square += (long double)stored[i] * stored[i];
        query_square += (long double)query[i] * query[i];
    }
    return stored_square > 0 && query_square > 0 ? (double)(1 - dot / sqrtl(stored_square * query_square))
                                                 : 1;
}

// The angle between two points, from their cross and dot products.
static double great_circle(const double *a, const double *b) {
    long double dot = 0, cross = 0;
    for (int i = 0; i < 3; i++) {
        long double component = (long double)a[i] * b[(i + 1) % 3] - (long double)b[i] * a[(i + 1) % 3];
        dot += (long double)a[i] * b[i];
        cross += component * component;
    }
    return (double)(EARTH_RADIUS * atan2l(sqrtl(cross), dot));
}

double oracle_column_term(const Oracle *oracle, int column, const double *stored, const double *query) {
    int first = oracle->columns[column].first, width = oracle->columns[column].width;
    const Attribute *a = &oracle->attributes[first];
    if (oracle->model.metric == METRIC_COSINE) return cosine_distance(stored, query, width);
    if (width == 1) return oracle_term(oracle, first, stored[first], query[first]);
    if (a->in_place && !isnan(stored[first]) && !isnan(query[first]))
        return a->weight * great_circle(stored + first, query + first) / a->scale;
    bool squared = a->in_place || oracle->model.metric == METRIC_L2;
    double sum = 0;
    for (int i = first; i < first + width; i++) {
        double term = oracle_term(oracle, i, stored[i], query[i]);
        sum += squared ? term * term : term;
    }
    return squared ? sqrt(sum) : sum;
}

double oracle_distance(const Oracle *oracle, int row, const double *query) {
    const double *stored = oracle_row(oracle, row);
    Metric metric = oracle->model.metric;
    if (metric == METRIC_COSINE) return cosine_distance(stored, query, oracle->width);
    double sum = 0;
    for (int column = 0; column < oracle->column_count; column++) {
        if (oracle->columns[column].shape == 'e') continue;
        double term = oracle_column_term(oracle, column, stored, query);
        sum += metric == METRIC_L1 ? term : term * term;
    }
    return metric == METRIC_L1 ? sum : sqrt(sum);
}

static int compare_hits(const void *left, const void *right) {
    const Hit *a = left, *b = right;
    return a->dist != b->dist ? (a->dist > b->dist) - (a->dist < b->dist) : compare_ids(&a->id, &b->id);
}

static Hits rank_except(const Oracle *oracle, const double *query, int left_out) {
    Hits hits = {0, scratch_alloc((size_t)oracle->rows, sizeof(Hit))};
    if (has_no_value(oracle, query)) return hits;
    for (int row = 0; row < oracle->rows; row++)
        if (row != left_out && !oracle_is_blank(oracle, row))
            hits.at[hits.count++] = (Hit){oracle->ids[row], oracle_distance(oracle, row, query)};
    qsort(hits.at, (size_t)hits.count, sizeof(Hit), compare_hits);
    return hits;
}

Hits oracle_rank(const Oracle *oracle, const double *query) {
    return rank_except(oracle, query, -1);
}

Hits oracle_rank_from(const Oracle *oracle, sqlite3_int64 id) {
    int row = oracle_find(oracle, id);
    return rank_except(oracle, oracle_row(oracle, row), row);
}
