#include "support/test.h"

#include <ctype.h>

typedef struct Category {
    struct Category *next;
    const char *name;
    double code;
} Category;

static const char *trimmed(const unsigned char *text) {
    while (isspace(*text)) text++;
    int length = (int)strlen((const char *)text);
    while (length && isspace(text[length - 1])) length--;
    return text_of("%.*s", length, text);
}

static double category_code(Oracle *oracle, const char *name) {
    for (const Category *known = oracle->categories; known; known = known->next)
        if (sqlite3_stricmp(known->name, name) == 0) return known->code;
    Category *added = scratch_alloc(1, sizeof *added);
    *added = (Category){oracle->categories, name, oracle->categories ? oracle->categories->code + 1 : 0};
    oracle->categories = added;
    return added->code;
}

static double read_category(Oracle *oracle, sqlite3_stmt *row, int column) {
    const char *name = trimmed(sqlite3_column_text(row, column));
    if (!*name) return NAN;
    char *end;
    double number = strtod(name, &end);
    return category_code(oracle, *end || !isfinite(number) ? name : text_of("%!.17g", number));
}

static double read_number(sqlite3_stmt *row, int column) {
    static const char *const gaps[] = {"", "NA", "N/A", "NaN", "null", "?"};
    if (sqlite3_column_type(row, column) != SQLITE_TEXT) return sqlite3_column_double(row, column);
    const char *text = trimmed(sqlite3_column_text(row, column));
    for (int i = 0; i < COUNT(gaps); i++)
        if (sqlite3_stricmp(text, gaps[i]) == 0) return NAN;
    char *end;
    double number = strtod(text, &end);
    REQUIRE(!*end, "the oracle cannot read '%s' as a number", text);
    return number;
}

static double read_element(sqlite3_stmt *row, int column, int element) {
    float value;
    size_t offset = (size_t)element * sizeof value;
    const char *bytes = sqlite3_column_blob(row, column);
    REQUIRE(offset < (size_t)sqlite3_column_bytes(row, column), "the oracle met a short vector");
    memcpy(&value, bytes + offset, sizeof value);
    return value;
}

static void read_point(Oracle *oracle, sqlite3_stmt *row, double *point) {
    for (int i = 0, element = 0; i < oracle->width; i++) {
        const Attribute *attribute = &oracle->attributes[i];
        int column = attribute->column;
        element = i && attribute[-1].column == column ? element + 1 : 0;
        if (sqlite3_column_type(row, column) == SQLITE_NULL)
            point[i] = NAN;
        else if (attribute->in_vector)
            point[i] = read_element(row, column, element);
        else
            point[i] = attribute->categorical ? read_category(oracle, row, column) : read_number(row, column);
    }
}

// Counts the rows, and gives each column one attribute, or one for each element of its BLOBs.
static void lay_out(Oracle *oracle, sqlite3_stmt *rows) {
    const Model *model = &oracle->model;
    int columns = sqlite3_column_count(rows) - 1;
    int *lengths = scratch_alloc((size_t)columns, sizeof *lengths);
    for (; next_row(rows); oracle->rows++)
        for (int column = 0; column < columns; column++)
            if (sqlite3_column_type(rows, column) == SQLITE_BLOB)
                lengths[column] = sqlite3_column_bytes(rows, column) / (int)sizeof(float);
    sqlite3_reset(rows);
    for (int column = 0; column < columns; column++) oracle->width += lengths[column] ? lengths[column] : 1;
    Attribute *next = oracle->attributes = scratch_alloc((size_t)oracle->width, sizeof *next);
    for (int column = 0; column < columns; column++)
        for (int element = 0; element == 0 || element < lengths[column]; element++)
            *next++ = (Attribute){.column = column,
                                  .categorical = model->shapes && tolower(model->shapes[column]) == 'c',
                                  .in_vector = lengths[column] > 0,
                                  .weight = model->weights ? model->weights[column] : 1};
}

static double standard_deviation(const Oracle *oracle, int attribute) {
    long double count = 0, sum = 0, squares = 0, origin = oracle->attributes[attribute].min;
    for (int row = 0; row < oracle->rows; row++) {
        double value = oracle_row(oracle, row)[attribute];
        if (!isnan(value)) count++, sum += value - origin;
    }
    for (int row = 0; row < oracle->rows; row++) {
        long double deviation = oracle_row(oracle, row)[attribute] - origin - sum / count;
        if (!isnan(deviation)) squares += deviation * deviation;
    }
    return (double)sqrtl(squares / count);
}

static void measure(Oracle *oracle, int i) {
    Attribute *attribute = &oracle->attributes[i];
    Normalize normalize = attribute->in_vector ? NORMALIZE_NONE : oracle->model.normalize;
    attribute->min = attribute->max = NAN;
    for (int row = 0; row < oracle->rows; row++) {
        attribute->min = fmin(attribute->min, oracle_row(oracle, row)[i]);
        attribute->max = fmax(attribute->max, oracle_row(oracle, row)[i]);
    }
    if (normalize == NORMALIZE_RANGE) attribute->scale = attribute->max - attribute->min;
    if (normalize == NORMALIZE_ZSCORE) attribute->scale = standard_deviation(oracle, i);
    if (!(attribute->scale > 0)) attribute->scale = 1;
    // These involve sums whose order is not prescribed.
    if (attribute->in_vector || normalize == NORMALIZE_ZSCORE) oracle->tolerance = 1e-11;
}

Oracle *oracle_load(sqlite3 *db, Model model) {
    Oracle *oracle = scratch_alloc(1, sizeof *oracle);
    *oracle = (Oracle){.model = model, .db = db};
    sqlite3_stmt *rows = prepare(db, "SELECT %s, _rowid_ FROM %s ORDER BY _rowid_",
                                 model.columns ? model.columns : "*", model.table);
    lay_out(oracle, rows);
    size_t count = (size_t)oracle->rows, width = (size_t)oracle->width;
    oracle->ids = scratch_alloc(count, sizeof *oracle->ids);
    oracle->points = scratch_alloc(count * width, sizeof *oracle->points);
    for (size_t row = 0; row < count && next_row(rows); row++) {
        oracle->ids[row] = sqlite3_column_int64(rows, sqlite3_column_count(rows) - 1);
        read_point(oracle, rows, oracle->points + row * width);
    }
    sqlite3_finalize(rows);
    for (int i = 0; i < oracle->width; i++) measure(oracle, i);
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
    read_point(oracle, row, point);
    sqlite3_finalize(row);
    return point;
}

double oracle_term(const Oracle *oracle, int attribute, double stored, double query) {
    const Attribute *a = &oracle->attributes[attribute];
    if (isnan(query) || isnan(a->min)) return 0;
    if (a->categorical) return stored == query ? 0 : a->weight;
    double difference =
        isnan(stored) ? fmax(fabs(a->min - query), fabs(a->max - query)) : fabs(stored - query);
    return a->weight * difference / a->scale;
}

static double cosine_distance(const double *stored, const double *query, int width) {
    long double dot = 0, stored_square = 0, query_square = 0;
    if (isnan(stored[0])) return 2;
    for (int i = 0; i < width; i++) {
        if (isnan(query[i])) continue;
        dot += (long double)stored[i] * query[i];
        stored_square += (long double)stored[i] * stored[i];
        query_square += (long double)query[i] * query[i];
    }
    return stored_square > 0 && query_square > 0 ? (double)(1 - dot / sqrtl(stored_square * query_square))
                                                 : 1;
}

double oracle_distance(const Oracle *oracle, int row, const double *query) {
    const double *stored = oracle_row(oracle, row);
    Metric metric = oracle->model.metric;
    if (metric == METRIC_COSINE) return cosine_distance(stored, query, oracle->width);
    double sum = 0;
    for (int i = 0; i < oracle->width; i++) {
        double term = oracle_term(oracle, i, stored[i], query[i]);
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
    bool has_value = false;
    for (int i = 0; i < oracle->width; i++) has_value |= !isnan(query[i]);
    for (int row = 0; has_value && row < oracle->rows; row++)
        if (row != left_out)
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
