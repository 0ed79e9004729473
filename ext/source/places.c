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
    Field *halves[2];
    int64_t places, off_globe[2];
} Fit;

static Status count_place(void *context, sqlite3_stmt *row) {
    Fit *fit = context;
    bool whole = true;
    for (int half = 0; half < 2; half++) {
        Cell cell;
        double degrees = NAN;
        TRY(cell_of_column(row, half, &cell));
        Status status = kinds[half ? KIND_LONGITUDE : KIND_LATITUDE].read(fit->reader, fit->halves[half],
                                                                          &cell, 1, &degrees);
        if (status != STATUS_UNREADABLE) TRY(status);
        fit->off_globe[half] += status != SQLITE_OK;
        whole &= !status && !isnan(degrees);
    }
    fit->places += whole;
    return SQLITE_OK;
}

/* They fit if queries would let their bad values by. */
static Status check_fit(Source *source, Field *latitude, Field *longitude, bool *fits) {
    Fit fit = {.reader = &source->reader, .halves = {latitude, longitude}};
    TRY(field_find_markers(latitude, &source->reader.options));
    TRY(field_find_markers(longitude, &source->reader.options));
    TRY(host_query(source->host, count_place, &fit, "SELECT r.\"%w\", r.\"%w\" FROM \"%w\".\"%w\" r",
                   latitude->name, longitude->name, source->schema, source->table));
    int64_t bad = GREATER(fit.off_globe[0], fit.off_globe[1]);
    *fits = !too_many_are_bad((uint64_t)bad, (uint64_t)fit.places);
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
        TRY(check_fit(source, latitude, longitude, &fits));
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
