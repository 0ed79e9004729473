#include "source/detect.h"

#include "source/categories.h"
#include "source/encodings.h"
#include "source/imports.h"
#include "source/names.h"
#include "source/places.h"
#include "source/shapes.h"
#include "source/verdict.h"

#include <stdlib.h>

typedef struct Detection {
    Source *source;
    const Table *table;
    Survey survey;
    Verdict *verdicts; /* by the table's columns; empty for one that an option names */
    bool *added;
} Detection;

void append_skipped(sqlite3_str *skipped, const char *name, const char *reason) {
    sqlite3_str_appendall(skipped, sqlite3_str_length(skipped) ? ",{\"name\":" : "{\"name\":");
    append_json_text(skipped, name);
    sqlite3_str_appendf(skipped, ",\"reason\":\"%s\"}", reason);
}

static const char *reason_to_pass_over(const Options *options, const TableColumn *column) {
    if (list_has(&options->exclude, column->name)) return "named in exclude";
    if (column->primary_key) return "primary key";
    if (column->foreign_key) return "foreign key";
    return name_reason_to_skip(column->name);
}

static bool detects_numbers(const Options *options) {
    return !options->columns.count || options->columns.star;
}

static Status survey_candidates(Detection *detection, bool hopeful) {
    Survey *survey = &detection->survey;
    if (hopeful) TRY(survey_rows(survey, HOPEFUL_ROWS));
    for (SurveyedColumn *column = survey->columns; column < survey->columns + survey->table->count; column++)
        column->open &= !column->tally.numbers || tally_unreadable(&column->tally);
    return survey_rows(survey, ALL_ROWS);
}

/* Beside a list of `columns`, only `categorical=*` has a say, and so nothing is refused. */
static Status judge_unlisted(Detection *detection, size_t column) {
    Verdict *verdict = detection->verdicts + column;
    Status status = judge_column(&detection->survey, column, verdict);
    if (detects_numbers(&detection->source->reader.options) || (status && status != STATUS_BAD_ROW))
        return status;
    host_forget_error(detection->source->host);
    if (verdict->kind != kinds + KIND_CATEGORY) *verdict = (Verdict){.reason = "not named in columns"};
    return SQLITE_OK;
}

static Status judge_columns(Detection *detection, bool hopeful) {
    const Options *options = &detection->source->reader.options;
    const Table *table = detection->table;
    TRY(survey_create(&detection->survey, detection->source, table));
    for (size_t i = 0; i < table->count; i++) {
        if (options_name_column(options, table->columns[i].name)) continue;
        const char *reason = detects_numbers(options) || options->categorical.star
                                 ? reason_to_pass_over(options, table->columns + i)
                                 : "not named in columns";
        detection->verdicts[i].reason = reason;
        detection->survey.columns[i].open = !reason;
    }
    TRY(survey_candidates(detection, hopeful));
    if (!options->columns.count && !options->columns.star) TRY(import_check_header(&detection->survey));
    for (size_t i = 0; i < table->count; i++)
        if (!detection->verdicts[i].reason && !options_name_column(options, table->columns[i].name))
            TRY(judge_unlisted(detection, i));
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
    sqlite3_str_appendf(builder, "aura_knn: %z. ", problem);
    const char *fault = import_fault(table);
    if (fault) sqlite3_str_appendf(builder, "%s. ", fault);
    sqlite3_str_appendf(builder, "Table \"%w\" has", table->name);
    for (size_t i = 0; i < LESSER(table->count, (size_t)MOST_LISTED); i++) {
        sqlite3_str_appendf(builder, "%s \"%!.100w\"", i ? "," : "", table->columns[i].name);
        if (detection->verdicts[i].reason)
            sqlite3_str_appendf(builder, " (%s)", detection->verdicts[i].reason);
    }
    if (table->count > MOST_LISTED) sqlite3_str_appendall(builder, " and more");
    sqlite3_str_appendall(builder, ". Choose among them with columns=(a, b)");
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

static Status check_options(const Detection *detection) {
    const Options *options = &detection->source->reader.options;
    TRY(check_names(detection, "columns", &options->columns, false));
    TRY(check_names(detection, "exclude", &options->exclude, false));
    TRY(check_names(detection, "categorical", &options->categorical, false));
    TRY(check_names(detection, "weights", &options->weights, true));
    TRY(check_names(detection, "missing", &options->missing, true));
    TRY(check_names(detection, "types", &options->types, true));
    TRY(check_names(detection, "geo", &options->geo, false));
    return source_check_types(detection->source);
}

static Status add_field(const Detection *detection, size_t column) {
    Fields *fields = &detection->source->fields;
    const char *name = detection->table->columns[column].name;
    if (detection->added[column]) return SQLITE_OK;
    detection->added[column] = true;
    TRY(fields_add(fields, name, name));
    const Kind *kind = detection->verdicts[column].kind;
    if (kind) fields->items[fields->count - 1].shape = (Shape){.kind = kind, .width = 1};
    return SQLITE_OK;
}

/* The columns that no list places, in the table's order: either the detected categories or the rest. */
static Status add_unlisted(const Detection *detection, bool categories) {
    const Options *options = &detection->source->reader.options;
    for (size_t i = 0; i < detection->table->count; i++) {
        const char *name = detection->table->columns[i].name;
        const Verdict *verdict = detection->verdicts + i;
        if (!verdict->reason && (verdict->kind == kinds + KIND_CATEGORY) == categories &&
            !list_has(&options->columns, name) && !list_has(&options->categorical, name))
            TRY(add_field(detection, i));
    }
    return SQLITE_OK;
}

/* Unlisted columns stand where the list has its *, or else after it. */
static Status add_list(const Detection *detection, const List *list, bool categories) {
    const Table *table = detection->table;
    for (size_t i = 0; i <= list->count; i++) {
        if (i == (list->star ? list->star_at : list->count)) TRY(add_unlisted(detection, categories));
        if (i < list->count)
            TRY(add_field(detection,
                          (size_t)(table_column_meant(table, list->items[i].value) - table->columns)));
    }
    return SQLITE_OK;
}

Status detect_kinds(Source *source, const Table *table) {
    TRY(source_discover_shapes(source));
    TRY(source_choose_category_kinds(source, table));
    return source_pair_places(source);
}

static Status choose_fields(Detection *detection, bool hopeful, sqlite3_str *skipped) {
    Source *source = detection->source;
    const Options *options = &source->reader.options;
    const Table *table = detection->table;
    if (detects_numbers(options)) TRY(import_check_line_ends(source->host, table));
    TRY(check_options(detection));
    TRY(judge_columns(detection, hopeful));
    for (size_t i = 0; i < options->weights.count; i++) {
        const TableColumn *column = table_column_meant(table, options->weights.items[i].name);
        const char *reason = detection->verdicts[column - table->columns].reason;
        if (reason)
            return REFUSE(source->host, "aura_knn: weights names \"%w\", which is not indexed (%s)",
                          column->name, reason);
    }
    for (size_t i = 0; i < table->count; i++)
        if (detection->verdicts[i].reason)
            append_skipped(skipped, table->columns[i].name, detection->verdicts[i].reason);
    TRY(add_list(detection, &options->columns, false));
    TRY(add_list(detection, &options->categorical, true));
    if (!source->fields.count)
        return refuse_with_columns(detection, sqlite3_mprintf("found no numeric column to index"));
    TRY(detect_kinds(source, table));
    return source_check_encodings(source, table);
}

Status detect_fields(Source *source, const Table *table, bool hopeful, char **skipped) {
    Detection detection = {.source = source,
                           .table = table,
                           .verdicts = calloc(table->count, sizeof(Verdict)),
                           .added = calloc(table->count, sizeof(bool))};
    fields_free(&source->fields);
    sqlite3_str *builder = sqlite3_str_new(NULL);
    Status status =
        detection.verdicts && detection.added ? choose_fields(&detection, hopeful, builder) : SQLITE_NOMEM;
    Status finished = finish_text(builder, skipped);
    survey_free(&detection.survey);
    free(detection.verdicts);
    free(detection.added);
    return status ? status : finished;
}
