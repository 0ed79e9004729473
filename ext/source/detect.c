#include "source/detect.h"

#include "source/places.h"
#include "source/shapes.h"

#include <math.h>
#include <stdlib.h>

/* Enough to see past a few gaps at the top of a column, and quick however long the table. */
enum { HOPEFUL_ROWS = 256 };

/* Counts of a column's values, missing ones aside. */
typedef struct Tally {
    int64_t numbers, lookalikes, blobs, others;
} Tally;

typedef struct Candidate {
    Field field;
    const char *reason; /* why it is skipped */
    bool open;          /* its values still have to be read */
    Tally tally;
    int64_t first_bad, first_lookalike; /* rowids */
} Candidate;

typedef struct Detection {
    Source *source;
    const Table *table;
    Candidate *candidates;
    bool *added;
    Candidate *subject;     /* of a query on one column */
    Candidate *first, *end; /* of a query on several */
} Detection;

void append_skipped(sqlite3_str *skipped, const char *name, const char *reason) {
    sqlite3_str_appendall(skipped, sqlite3_str_length(skipped) ? ",{\"name\":" : "{\"name\":");
    append_json_text(skipped, name);
    sqlite3_str_appendf(skipped, ",\"reason\":\"%s\"}", reason);
}

static bool is_key_name(const char *name) {
    static const char *const keys[] = {"id", "index", "rowid", "_rowid_", "?", "", NULL};
    Text text = text_trimmed(text_from(name));
    if (find_word(keys, text) >= 0 || sqlite3_strglob("Unnamed: [0-9]*", name) == 0) return true;
    if (text.size < 3) return false;
    const char *end = text.bytes + text.size - 2;
    char before = end[-1];
    bool after_word = (before >= 'a' && before <= 'z') || (before >= '0' && before <= '9') || (before & 0x80);
    return sqlite3_strnicmp(end, "id", 2) == 0 &&
           (strchr("_ .-", before) || (end[0] == 'I' && (after_word || end[1] == 'd')));
}

static bool is_numeric_type(const char *type) {
    static const char *const patterns[] = {"%INT%", "%REAL%", "%FLOA%", "%DOUB%", "%NUM%", "%DEC%", "%BOOL%"};
    if (sqlite3_strlike("%DATE%", type, 0) == 0 || sqlite3_strlike("%TIME%", type, 0) == 0) return false;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (sqlite3_strlike(patterns[i], type, 0) == 0) return true;
    return false;
}

static int64_t unreadable(Tally tally) {
    return tally.lookalikes + tally.blobs + tally.others;
}

static bool mostly_numbers(Tally tally) {
    return tally.numbers + tally.lookalikes > tally.blobs + tally.others;
}

static Status tally_cell(Detection *detection, Candidate *candidate, sqlite3_stmt *row, int column) {
    Cell cell;
    double number = 0;
    TRY(cell_of_column(row, column, &cell));
    Status status = read_number(&detection->source->reader, &candidate->field, &cell, &number);
    Tally *tally = &candidate->tally;
    if (status != STATUS_UNREADABLE) {
        tally->numbers += !isnan(number);
        return status;
    }
    if (!unreadable(*tally)) candidate->first_bad = sqlite3_column_int64(row, 0);
    if (cell.type == SQLITE_BLOB)
        tally->blobs++;
    else if (!cell_is_number(&cell) && !text_looks_numeric(cell.text))
        tally->others++;
    else if (!tally->lookalikes++)
        candidate->first_lookalike = sqlite3_column_int64(row, 0);
    return SQLITE_OK;
}

static Status tally_row(void *context, sqlite3_stmt *row) {
    Detection *detection = context;
    int column = 0;
    for (Candidate *candidate = detection->first; candidate < detection->end; candidate++)
        if (candidate->open) TRY(tally_cell(detection, candidate, row, ++column));
    return SQLITE_OK;
}

/* Goes on from `end`, for as many open columns as one statement can read. */
static Status tally_next_columns(Detection *detection, int row_limit) {
    const Source *source = detection->source;
    sqlite3_str *builder = sqlite3_str_new(NULL);
    detection->first = detection->end;
    for (size_t room = source_most_columns(source);
         room && detection->end < detection->candidates + detection->table->count; detection->end++) {
        if (!detection->end->open) continue;
        detection->end->tally = (Tally){0};
        sqlite3_str_appendf(builder, ", r.\"%w\"", detection->end->field.name);
        room--;
    }
    char *list = NULL;
    Status status = finish_text(builder, &list);
    if (!status && *list)
        status = host_query(source->host, tally_row, detection,
                            "SELECT r.\"%w\"%s FROM \"%w\".\"%w\" r NOT INDEXED LIMIT %d", source->rowid,
                            list, source->schema, source->table, row_limit);
    sqlite3_free(list);
    return status;
}

static Status tally_open_columns(Detection *detection, int row_limit) {
    detection->end = detection->candidates;
    do {
        TRY(tally_next_columns(detection, row_limit));
    } while (detection->end > detection->first);
    return SQLITE_OK;
}

static Status tally_distinct(void *context, sqlite3_stmt *row) {
    Detection *detection = context;
    return tally_cell(detection, detection->subject, row, 1);
}

static Status refuse_value(void *context, sqlite3_stmt *row) {
    Detection *detection = context;
    Cell cell;
    TRY(cell_of_column(row, 1, &cell));
    TRY(cell_convert(detection->source->reader.parser, detection->source->reader.options.notation, &cell));
    return source_refuse_cell(
        detection->source, detection->subject->field.name, shape_of(KIND_NUMBER, 1),
        sqlite3_column_int64(row, 0), &cell,
        *detection->subject->field.name == '?'
            ? ". If the table was imported, check that the first line is the header"
            : ". If the column is not numeric, name it in exclude=(...) or categorical=(...)");
}

static Status judge(Detection *detection, Candidate *candidate, const TableColumn *column) {
    const Source *source = detection->source;
    Tally tally = candidate->tally;
    if (!unreadable(tally)) {
        if (!tally.numbers && !is_numeric_type(column->type))
            candidate->reason = "no values, and no numeric type";
        return SQLITE_OK;
    }
    candidate->reason =
        tally.blobs > tally.others ? "BLOBs; name it in columns to index it as a vector"
        : tally.numbers
            ? "text, with some numbers; name it in categorical, or its placeholders in missing, to index it"
            : "text; name it in categorical to index it";
    int64_t example = tally.lookalikes ? candidate->first_lookalike : candidate->first_bad;
    detection->subject = candidate;
    if (!mostly_numbers(tally) && tally.numbers + tally.lookalikes) {
        /* One placeholder may fill most rows of a column of numbers. */
        candidate->tally = (Tally){0};
        TRY(host_query(source->host, tally_distinct, detection,
                       "SELECT DISTINCT 0, r.\"%w\" FROM \"%w\".\"%w\" r", column->name, source->schema,
                       source->table));
    }
    if (!mostly_numbers(candidate->tally)) return SQLITE_OK;
    return host_query(source->host, refuse_value, detection,
                      "SELECT r.\"%w\", r.\"%w\" FROM \"%w\".\"%w\" r WHERE r.\"%w\" = %lld", source->rowid,
                      column->name, source->schema, source->table, source->rowid, (long long)example);
}

static const char *reason_to_pass_over(const Options *options, const TableColumn *column) {
    if (list_has(&options->exclude, column->name)) return "named in exclude";
    if (options->columns.count && !options->columns.star) return "not named in columns";
    if (column->primary_key) return "primary key";
    if (column->foreign_key) return "foreign key";
    return is_key_name(column->name) ? "its name suggests a key" : NULL;
}

static Status judge_columns(Detection *detection, bool hopeful) {
    const Options *options = &detection->source->reader.options;
    const Table *table = detection->table;
    for (size_t i = 0; i < table->count; i++) {
        Candidate *candidate = detection->candidates + i;
        const TableColumn *column = table->columns + i;
        if (options_name_column(options, column->name)) continue;
        candidate->field = (Field){.name = column->name, .original = column->name};
        candidate->reason = reason_to_pass_over(options, column);
        candidate->open = !candidate->reason;
        TRY(field_find_markers(&candidate->field, options));
    }
    if (hopeful) TRY(tally_open_columns(detection, HOPEFUL_ROWS));
    for (Candidate *candidate = detection->candidates; candidate < detection->candidates + table->count;
         candidate++)
        candidate->open &= !candidate->tally.numbers || unreadable(candidate->tally);
    TRY(tally_open_columns(detection, -1));
    for (size_t i = 0; i < table->count; i++)
        if (detection->candidates[i].open)
            TRY(judge(detection, detection->candidates + i, table->columns + i));
    return SQLITE_OK;
}

/*
 * Fails with a message that ends in a list of the table's columns, and why each was skipped if that is known.
 */
static Status refuse_with_columns(const Detection *detection, char *problem) {
    enum { MOST_LISTED = 30 };
    const Table *table = detection->table;
    if (!problem) return SQLITE_NOMEM;
    sqlite3_str *builder = sqlite3_str_new(NULL);
    sqlite3_str_appendf(builder, "aura_knn: %z. Table \"%w\" has", problem, table->name);
    for (size_t i = 0; i < LESSER(table->count, (size_t)MOST_LISTED); i++) {
        sqlite3_str_appendf(builder, "%s \"%!.100w\"", i ? "," : "", table->columns[i].name);
        if (detection->candidates[i].reason)
            sqlite3_str_appendf(builder, " (%s)", detection->candidates[i].reason);
    }
    if (table->count > MOST_LISTED) sqlite3_str_appendall(builder, " and more");
    if (table->count == 1)
        sqlite3_str_appendall(
            builder, ". If it was imported, check the separator, and that the first line is the header");
    return host_fail_with(detection->source->host, STATUS_REFUSED, builder);
}

static const char *item_column(const Item *item, bool by_name) {
    return by_name ? item->name : item->value;
}

static Status check_names(const Detection *detection, const char *option, const List *list, bool by_name) {
    const Options *options = &detection->source->reader.options;
    for (size_t i = 0; i < list->count; i++) {
        const char *name = item_column(list->items + i, by_name);
        if (!name) continue;
        if (!table_column_meant(detection->table, name))
            return refuse_with_columns(detection,
                                       sqlite3_mprintf("no such column \"%w\" in %s", name, option));
        for (size_t earlier = 0; earlier < i && list != &options->missing; earlier++)
            if (sqlite3_stricmp(item_column(list->items + earlier, by_name), name) == 0)
                return REFUSE(detection->source->host, "aura_knn: column \"%w\" is named twice in %s", name,
                              option);
        if (list != &options->exclude && list != &options->weights && list != &options->missing &&
            list_has(&options->exclude, name))
            return REFUSE(detection->source->host, "aura_knn: column \"%w\" is named in both %s and exclude",
                          name, option);
    }
    return SQLITE_OK;
}

static Status add_field(const Detection *detection, const TableColumn *column) {
    const Candidate *candidate = detection->candidates + (column - detection->table->columns);
    Fields *fields = &detection->source->fields;
    if (detection->added[column - detection->table->columns]) return SQLITE_OK;
    detection->added[column - detection->table->columns] = true;
    TRY(fields_add(fields, column->name, column->name));
    if (candidate->field.name) fields->items[fields->count - 1].shape = shape_of(KIND_NUMBER, 1);
    return SQLITE_OK;
}

static Status add_named(const Detection *detection, const List *list, size_t from, size_t to) {
    for (size_t i = from; i < to; i++)
        TRY(add_field(detection, table_column_meant(detection->table, list->items[i].value)));
    return SQLITE_OK;
}

static Status add_unlisted(const Detection *detection) {
    const Options *options = &detection->source->reader.options;
    for (size_t i = 0; i < detection->table->count; i++) {
        const TableColumn *column = detection->table->columns + i;
        if (!detection->candidates[i].reason && !list_has(&options->columns, column->name) &&
            !list_has(&options->categorical, column->name))
            TRY(add_field(detection, column));
    }
    return SQLITE_OK;
}

static Status choose_fields(Detection *detection, bool hopeful, sqlite3_str *skipped) {
    Source *source = detection->source;
    const Options *options = &source->reader.options;
    const Table *table = detection->table;
    TRY(check_names(detection, "columns", &options->columns, false));
    TRY(check_names(detection, "exclude", &options->exclude, false));
    TRY(check_names(detection, "categorical", &options->categorical, false));
    TRY(check_names(detection, "weights", &options->weights, true));
    TRY(check_names(detection, "missing", &options->missing, true));
    TRY(check_names(detection, "types", &options->types, true));
    TRY(check_names(detection, "geo", &options->geo, false));
    TRY(source_check_types(source));
    TRY(judge_columns(detection, hopeful));

    for (size_t i = 0; i < options->weights.count; i++) {
        const TableColumn *column = table_column_meant(table, options->weights.items[i].name);
        const char *reason = detection->candidates[column - table->columns].reason;
        if (reason)
            return REFUSE(source->host, "aura_knn: weights names \"%w\", which is not indexed (%s)",
                          column->name, reason);
    }
    size_t star_at = options->columns.star ? options->columns.star_at : options->columns.count;
    TRY(add_named(detection, &options->columns, 0, star_at));
    TRY(add_unlisted(detection));
    TRY(add_named(detection, &options->columns, star_at, options->columns.count));
    TRY(add_named(detection, &options->categorical, 0, options->categorical.count));
    for (size_t i = 0; i < table->count; i++)
        if (detection->candidates[i].reason)
            append_skipped(skipped, table->columns[i].name, detection->candidates[i].reason);
    TRY(source_discover_shapes(source));
    if (source->fields.count) return source_pair_places(source);
    return refuse_with_columns(
        detection, sqlite3_mprintf("found no numeric column to index; name some with columns=(a, b)"));
}

Status detect_fields(Source *source, const Table *table, bool hopeful, char **skipped) {
    Detection detection = {
        .source = source, .table = table, .candidates = calloc(table->count, sizeof(Candidate) + 1)};
    detection.added = (bool *)(detection.candidates + table->count);
    if (!detection.candidates) return SQLITE_NOMEM;
    fields_free(&source->fields);
    sqlite3_str *builder = sqlite3_str_new(NULL);
    Status status = choose_fields(&detection, hopeful, builder);
    Status finished = finish_text(builder, skipped);
    for (size_t i = 0; i < table->count; i++) free(detection.candidates[i].field.markers);
    free(detection.candidates);
    return status ? status : finished;
}
