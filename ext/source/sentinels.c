#include "source/sentinels.h"

#include <math.h>

/* Nines, or whole hundreds. -1 and -9 are too often real. */
static bool is_usual_sentinel(double number) {
    static const double with_decimals[] = {-99.9,   -99.99,  -999.9,   -999.99,
                                           -999.25, -9999.9, -9999.99, INT16_MIN};
    for (size_t i = 0; i < COUNT_OF(with_decimals); i++)
        if (fabs(number - with_decimals[i]) < 1e-9) return true;
    return number <= -99 && number > -1e15 && (fmod(number, 100) == 0 || fmod(number, 100) == -99);
}

typedef struct Suspicion {
    Reader *reader;
    const Field *field;
    double sentinel;
    int64_t sentinels, negatives, others;
    bool has_company; /* another value lies far below zero too */
} Suspicion;

static Status count_value(void *context, sqlite3_stmt *row) {
    Suspicion *suspicion = context;
    Cell cell;
    double number = NAN;
    TRY(cell_of_column(row, 1, &cell));
    TRY(read_number(suspicion->reader, suspicion->field, &cell, &number));
    suspicion->sentinels += number == suspicion->sentinel;
    if (!(number > suspicion->sentinel)) return SQLITE_OK;
    suspicion->others++;
    suspicion->negatives += number < 0;
    suspicion->has_company = number < suspicion->sentinel / 10;
    return suspicion->has_company ? STATUS_STOP : SQLITE_OK;
}

/* A rarer one is a wild value, which does no harm. A few small negatives are a temperature's frosts. */
static bool is_confirmed(const Suspicion *suspicion) {
    enum { FEWEST_SENTINELS = 3, VALUES_A_SENTINEL = 100, VALUES_A_NEGATIVE = 10 };
    return !suspicion->has_company && suspicion->others && suspicion->sentinels >= FEWEST_SENTINELS &&
           suspicion->sentinels * VALUES_A_SENTINEL >= suspicion->others &&
           suspicion->negatives * VALUES_A_NEGATIVE <= suspicion->others;
}

/* Each marker names its column, since the same number may be real in another. */
static Status list_sentinels(Source *source, const Model *model, sqlite3_str *markers, Suspicion *first) {
    for (const Field *field = source->fields.items; field < source->fields.items + source->fields.count;
         field++) {
        if (field->shape.kind != kinds + KIND_NUMBER ||
            options_name_column(&source->reader.options, field->original))
            continue;
        Suspicion suspicion = {
            .reader = &source->reader, .field = field, .sentinel = model->extents[field->attribute].low};
        if (!is_usual_sentinel(suspicion.sentinel)) continue;
        TRY(source_each_value(source, field->name, count_value, &suspicion));
        if (!is_confirmed(&suspicion)) continue;
        sqlite3_str_appendf(markers, "%s\"%w\"=%.15g", first->field ? ", " : "", field->name,
                            suspicion.sentinel);
        if (!first->field) *first = suspicion;
    }
    return sqlite3_str_errcode(markers);
}

Status source_check_sentinels(Source *source, const Model *model) {
    sqlite3_str *markers = sqlite3_str_new(NULL);
    Suspicion first = {0};
    Status status = list_sentinels(source, model, markers, &first);
    if (!status && first.field)
        status = REFUSE(source->host,
                        "aura_knn: table \"%w\", column \"%w\" holds %.15g in %lld rows, far below its other "
                        "values; if that "
                        "means no value, add missing=(%s). If it is real, say types=(\"%w\"=number)",
                        source->table, first.field->name, first.sentinel, (long long)first.sentinels,
                        sqlite3_str_value(markers), first.field->name);
    sqlite3_free(sqlite3_str_finish(markers));
    return status;
}
