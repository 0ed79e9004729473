#include "source/places.h"

#include <math.h>

static Status tie(Source *source, Field *latitude, Field *longitude) {
    const List *weights = &source->reader.options.weights;
    const Item *first = list_find(weights, latitude->original);
    const Item *second = list_find(weights, longitude->original);
    if (first && second && first->number != second->number)
        return REFUSE(
            source->host,
            "aura_knn: \"%w\" and \"%w\" are one place, which has one weight; give it by either name, "
            "or index two numbers with geo=none",
            latitude->name, longitude->name);
    latitude->shape = (Shape){kinds + KIND_LATITUDE, 1, (uint32_t)(longitude - source->fields.items)};
    longitude->shape = (Shape){kinds + KIND_LONGITUDE, 1, (uint32_t)(latitude - source->fields.items)};
    return SQLITE_OK;
}

static Status pair_as_told(Source *source) {
    const Options *options = &source->reader.options;
    for (size_t i = 0; i < options->geo.count; i += 2) {
        Field *latitude = fields_find(&source->fields, options->geo.items[i].value);
        Field *longitude = fields_find(&source->fields, options->geo.items[i + 1].value);
        if (!latitude || !longitude || latitude == longitude ||
            list_has(&options->categorical, latitude->original) ||
            list_has(&options->categorical, longitude->original))
            return REFUSE(source->host,
                          "aura_knn: geo needs two indexed columns that are not in categorical");
        TRY(tie(source, latitude, longitude));
    }
    return SQLITE_OK;
}

/* Whether a name ends in one of the words, and what comes before it. */
static bool split_name(const char *name, const char *const *words, Text *prefix) {
    Text whole = text_trimmed(text_from(name));
    for (size_t size = 0; size < whole.size; size++) {
        *prefix = (Text){whole.bytes, size};
        if (find_word(words, (Text){whole.bytes + size, whole.size - size}) >= 0) return true;
    }
    return false;
}

static bool is_longitude_of(Text prefix, const Field *field) {
    static const char *const longitudes[] = {"lon", "lng", "long", "longitude", NULL};
    Text own;
    return split_name(field->original, longitudes, &own) && own.size == prefix.size &&
           sqlite3_strnicmp(own.bytes, prefix.bytes, (int)own.size) == 0;
}

static bool is_free(const Source *source, const Field *field) {
    return (!field->shape.kind || field->shape.kind == kinds + KIND_NUMBER) &&
           !list_find(&source->reader.options.types, field->original);
}

typedef struct Fit {
    Reader *reader;
    const Field *field;
    KindNumber kind;
    uint64_t values, off_globe;
} Fit;

static Status count_value(void *context, sqlite3_stmt *row) {
    Fit *fit = context;
    Cell cell;
    double degrees = NAN;
    TRY(cell_of_column(row, 1, &cell));
    Status status = kinds[fit->kind].read(fit->reader, fit->field, &cell, 1, &degrees);
    if (!isnan(degrees)) fit->values++;
    fit->off_globe += status && !isnan(degrees);
    return status == STATUS_UNREADABLE ? SQLITE_OK : status;
}

static Status check_fit(Source *source, Field *field, KindNumber kind, bool *fits) {
    Fit fit = {.reader = &source->reader, .field = field, .kind = kind};
    TRY(field_find_markers(field, &source->reader.options));
    TRY(source_each_value(source, field->name, count_value, &fit));
    *fits = fit.off_globe * VALUES_A_TOLERATED_BAD_VALUE <= fit.values;
    return SQLITE_OK;
}

static Status find_longitude(Source *source, Field *latitude) {
    static const char *const latitudes[] = {"lat", "latitude", NULL};
    Text prefix;
    if (!split_name(latitude->original, latitudes, &prefix)) return SQLITE_OK;
    for (size_t i = 0; i < source->fields.count; i++) {
        Field *longitude = source->fields.items + i;
        if (!is_longitude_of(prefix, longitude) || !is_free(source, longitude)) continue;
        bool fits = false;
        TRY(check_fit(source, latitude, KIND_LATITUDE, &fits));
        if (fits) TRY(check_fit(source, longitude, KIND_LONGITUDE, &fits));
        if (fits) return tie(source, latitude, longitude);
    }
    return SQLITE_OK;
}

Status source_pair_places(Source *source) {
    TRY(pair_as_told(source));
    for (size_t i = 0; i < source->fields.count && !source->reader.options.no_places; i++)
        if (is_free(source, source->fields.items + i)) TRY(find_longitude(source, source->fields.items + i));
    return SQLITE_OK;
}
