#include "vtab/reports/impute_report.h"

#include "analysis/impute/impute.h"
#include "vtab/arguments.h"

enum { AT_NAME = 1, AT_VALUE, IMPUTE_COLUMNS };

typedef struct Fillings {
    Imputer imputer;
    Parser *parser;
    Imputation imputation;
    Fields fields;
    sqlite3_value **spellings; /* by gap, for a kind with no mean: the value as the donor row holds it */
} Fillings;

static Status read_arguments(Host *host, sqlite3_value **given, ReportArguments *arguments) {
    return argument_integer(host, "aura_impute", "k", given[1], 1, &arguments->count);
}

static Status copy_value(void *copy, sqlite3_stmt *row) {
    *(sqlite3_value **)copy = sqlite3_value_dup(sqlite3_column_value(row, 0));
    return *(sqlite3_value **)copy ? STATUS_STOP : SQLITE_NOMEM;
}

static Status fetch_spellings(Fillings *fillings, Index *index, uint32_t column) {
    const Source *source = &index->source;
    sqlite3_stmt *statement = NULL;
    Status status = SQLITE_OK;
    for (size_t i = 0; i < fillings->imputation.count && !status; i++) {
        const Gap *gap = fillings->imputation.gaps + i;
        if (gap->column != column || gap->donor == NO_SLOT) continue;
        if (!statement)
            TRY(host_prepare(
                source->host, &statement, "SELECT r.\"%w\" FROM \"%w\".\"%w\" r WHERE r.\"%w\" = ?",
                source->fields.items[column].name, source->schema, source->table, source->rowid));
        sqlite3_bind_int64(statement, 1, index->model->ids[gap->donor]);
        status = host_each(source->host, statement, copy_value, fillings->spellings + i);
    }
    sqlite3_finalize(statement);
    return status;
}

static Status fill_report(Report *report, Index *index, Report *earlier) {
    Fillings *fillings = report->contents;
    const Imputation *imputation = &fillings->imputation;
    if (earlier) {
        fillings->imputer = ((Fillings *)earlier->contents)->imputer;
        ((Fillings *)earlier->contents)->imputer = (Imputer){0};
    }
    fillings->imputer.job = index_job(index);
    fillings->parser = index->source.reader.parser;
    TRY(impute(&fillings->imputer, report_count(report), report->only, &fillings->imputation));
    TRY(report_reserve_groups(report, LESSER(imputation->count, index->model->row_count)));
    fillings->spellings = calloc(imputation->count + 1, sizeof(sqlite3_value *));
    if (!fillings->spellings) return SQLITE_NOMEM;
    for (uint32_t c = 0; c < index->source.fields.count && imputation->count; c++) {
        TRY(fields_add(&fillings->fields, index->source.fields.items[c].name, ""));
        fillings->fields.items[c].shape = source_shape(&index->source, c);
        if (!fillings->fields.items[c].shape.kind->write) TRY(fetch_spellings(fillings, index, c));
    }
    for (size_t i = 0; i < imputation->count; i++)
        report_add_member(report, index->model->ids[imputation->gaps[i].slot], i);
    return SQLITE_OK;
}

static void result_column(const Report *report, const Group *group, uint32_t member, int column,
                          sqlite3_context *context) {
    const Fillings *fillings = report->contents;
    const Gap *gap = fillings->imputation.gaps + group->first + member;
    const Field *field = fillings->fields.items + gap->column;
    if (column == AT_NAME)
        sqlite3_result_text(context, field->name, -1, SQLITE_TRANSIENT);
    else if (fillings->spellings[group->first + member])
        sqlite3_result_value(context, fillings->spellings[group->first + member]);
    else if (gap->donor != NO_SLOT && field->shape.kind->write)
        field->shape.kind->write(fillings->parser, context, fillings->imputation.values + gap->first,
                                 field->shape.width);
}

static void free_contents(void *contents) {
    Fillings *fillings = contents;
    for (size_t i = 0; fillings->spellings && i < fillings->imputation.count; i++)
        sqlite3_value_free(fillings->spellings[i]);
    free(fillings->spellings);
    fields_free(&fillings->fields);
    imputation_free(&fillings->imputation);
    imputer_free(&fillings->imputer);
}

const ReportKind impute_report = {
    .name = "aura_impute",
    .usage = "aura_impute('nn', k)",
    .visible_sql = "id INTEGER, name TEXT, value",
    .visible_columns = IMPUTE_COLUMNS,
    .argument_names = {"index_name", "k"},
    .required_arguments = 2,
    .contents_size = sizeof(Fillings),
    .can_do_one_row = true,
    .read_arguments = read_arguments,
    .fill = fill_report,
    .column = result_column,
    .free_contents = free_contents,
};
