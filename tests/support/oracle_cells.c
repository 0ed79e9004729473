// How the oracle reads cells. Each reader gives NAN for a gap, and an infinity for a bad value.
#include "support/oracle_parts.h"
#include "support/test.h"

#include <ctype.h>

#define BAD ((double)INFINITY)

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

static bool is_gap(sqlite3_stmt *row, int column) {
    static const char *const gaps[] = {"", "NA", "N/A", "NaN", "null", "?"};
    int type = sqlite3_column_type(row, column);
    for (int i = 0; type == SQLITE_TEXT && i < COUNT(gaps); i++)
        if (sqlite3_stricmp(trimmed(sqlite3_column_text(row, column)), gaps[i]) == 0) return true;
    return type == SQLITE_NULL;
}

static double read_number(sqlite3_stmt *row, int column, double least, double greatest) {
    if (is_gap(row, column)) return NAN;
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_BLOB) return BAD;
    char *end = NULL;
    double number = type == SQLITE_TEXT ? strtod(trimmed(sqlite3_column_text(row, column)), &end)
                                        : sqlite3_column_double(row, column);
    return (!end || !*end) && number >= least && number <= greatest ? number : BAD;
}

static double read_date(const Oracle *oracle, sqlite3_stmt *row, int column) {
    if (is_gap(row, column)) return NAN;
    double day = fetch_double(oracle->db, "SELECT julianday(%Q)", trimmed(sqlite3_column_text(row, column)));
    return isnan(day) ? BAD : day;
}

static double read_scalar(Oracle *oracle, sqlite3_stmt *row, int column) {
    switch (oracle->columns[column].shape) {
    case 'c':
        return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN : read_category(oracle, row, column);
    case 'd':
        return read_date(oracle, row, column);
    case 'l':
        return log1p(read_number(row, column, 0, 1e150));
    case 'n':
        return read_number(row, column, -90, 90);
    case 'e':
        return read_number(row, column, -180, 360);
    default:
        return read_number(row, column, -1e150, 1e150);
    }
}

static int element_size(char shape) {
    return shape == 'w' ? 8 : shape == 'h' ? 2 : shape == 'i' ? 1 : 4;
}

static double read_element(char shape, const unsigned char *bytes) {
    union {
        double wide;
        float single;
        uint16_t half;
        int8_t byte;
    } element = {0};
    memcpy(&element, bytes, (size_t)element_size(shape));
    if (shape != 'h')
        return shape == 'w' ? element.wide : shape == 'i' ? element.byte : (double)element.single;
    int exponent = element.half >> 10 & 31, fraction = element.half & 1023;
    if (exponent == 31) return BAD;
    return (element.half >> 15 ? -1 : 1) *
           (exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24));
}

// Returns the vector's length, or 0 if the cell holds none, and stores its first `room` elements.
static int read_elements(sqlite3_stmt *row, int column, char shape, double *values, int room) {
    int type = sqlite3_column_type(row, column), length = 0;
    if (type == SQLITE_BLOB) {
        const unsigned char *bytes = sqlite3_column_blob(row, column);
        int size = element_size(shape), total = sqlite3_column_bytes(row, column);
        if (total % size) return 0;
        for (int i = 0; i < total / size && i < room; i++)
            values[i] = read_element(shape, bytes + (ptrdiff_t)i * size);
        return total / size;
    }
    if (type != SQLITE_TEXT || shape != 'j') return 0;
    const char *text = trimmed(sqlite3_column_text(row, column));
    for (char *end; *text == (length ? ',' : '['); text = end, length++) {
        double value = strtod(text + 1, &end);
        if (end == text + 1) return 0;
        if (length < room) values[length] = value;
    }
    return *text == ']' ? length : 0;
}

static double read_vector(sqlite3_stmt *row, int column, const OracleColumn *own, double *values) {
    if (is_gap(row, column)) return NAN;
    if (read_elements(row, column, own->shape, values, own->width) != own->width) return BAD;
    for (int i = 0; i < own->width; i++)
        if (!(fabs(values[i]) <= 1e150)) return BAD;
    return 0;
}

// What rounding leaves of the cosine of a right angle becomes 0.
static double on_sphere(long double share) {
    return fabsl(share) < 1e-17L ? 0 : (double)(EARTH_RADIUS * share);
}

static void locate(double latitude, double longitude, double *point) {
    long double north = latitude * M_PIl / 180, east = longitude * M_PIl / 180;
    point[0] = on_sphere(cosl(north) * cosl(east));
    point[1] = on_sphere(cosl(north) * sinl(east));
    point[2] = isnan(longitude) ? NAN : on_sphere(sinl(north));
}

void oracle_read_point(Oracle *oracle, sqlite3_stmt *row, double *point, OracleColumn *tally) {
    for (int column = 0; column < oracle->column_count; column++) {
        const OracleColumn *own = &oracle->columns[column];
        double *values = point + own->first;
        bool vector = oracle->attributes[own->first].in_vector;
        double value = vector ? read_vector(row, column, own, values) : read_scalar(oracle, row, column);
        if (tally) tally[column].missing += isnan(value) != 0, tally[column].bad += isinf(value) != 0;
        if (!isfinite(value))
            for (int i = 0; i < own->width; i++) values[i] = NAN;
        else if (own->shape == 'e')
            locate(values[0], value, values);
        else if (!vector)
            values[0] = value;
    }
}

// Gives each column the length that most of its values have, by a majority vote; a scalar's is 0.
static int *vector_lengths(Oracle *oracle, sqlite3_stmt *rows) {
    int *lengths = scratch_alloc((size_t)oracle->column_count, sizeof *lengths);
    int *leads = scratch_alloc((size_t)oracle->column_count, sizeof *leads);
    for (; next_row(rows); oracle->rows++)
        for (int column = 0; column < oracle->column_count; column++) {
            if (is_gap(rows, column)) continue;
            int length = read_elements(rows, column, oracle->columns[column].shape, NULL, 0);
            if (!leads[column]) lengths[column] = length;
            leads[column] += length == lengths[column] ? 1 : -1;
        }
    sqlite3_reset(rows);
    return lengths;
}

void oracle_lay_out(Oracle *oracle, sqlite3_stmt *rows) {
    const Model *model = &oracle->model;
    oracle->column_count = sqlite3_column_count(rows) - 1;
    OracleColumn *columns = oracle->columns = scratch_alloc((size_t)oracle->column_count, sizeof *columns);
    for (int column = 0; column < oracle->column_count; column++)
        columns[column].shape = (char)(model->shapes ? tolower(model->shapes[column]) : 'u');
    const int *lengths = vector_lengths(oracle, rows);
    for (int column = 0, latitude = 0; column < oracle->column_count; column++) {
        OracleColumn *own = &columns[column];
        if (own->shape == 'n') latitude = column;
        own->width = strchr("ne", own->shape) ? 3 : lengths[column] ? lengths[column] : 1;
        own->first = own->shape == 'e' ? columns[latitude].first : oracle->width;
        if (own->shape != 'e') oracle->width += own->width;
    }
    Attribute *next = oracle->attributes = scratch_alloc((size_t)oracle->width, sizeof *next);
    for (int column = 0; column < oracle->column_count; column++)
        for (int i = 0; columns[column].shape != 'e' && i < columns[column].width; i++)
            *next++ = (Attribute){.column = column,
                                  .categorical = columns[column].shape == 'c',
                                  .in_vector = lengths[column] > 0,
                                  .in_place = columns[column].shape == 'n',
                                  .weight = model->weights ? model->weights[column] : 1};
}
