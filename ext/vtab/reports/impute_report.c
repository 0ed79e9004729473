#include "vtab/reports/impute_report.h"

#include "analysis/impute/impute.h"
#include "cmm/place.h"
#include "vtab/arguments.h"

enum { AT_NAME = 1, AT_VALUE, IMPUTE_COLUMNS };

/* One cell's value. It is NULL with neither means nor a spelling. */
typedef struct Filling {
    uint32_t field;
    const double *means;
    sqlite3_value *spelling;  /* for a kind with no mean: the value as the donor row holds it */
    double point[PLACE_AXES]; /* the means, of a place whose other half is known */
} Filling;

typedef struct Fillings {
    Imputer imputer;
    Imputation imputation;
    Fields fields;
    Parser *parser;
    Filling *items;
    size_t count;
} Fillings;

/* While the fillings are being listed. */
typedef struct Filler {
    Report *report;
    Index *index;
    Searcher searcher; /* made when first needed */
} Filler;

static Status read_arguments(Host *host, sqlite3_value **given, ReportArguments *arguments) {
    return argument_integer(host, "aura_impute", "k", given[1], 1, &arguments->count);
}

static Filling *add_filling(const Filler *filler, const Gap *gap, uint32_t field) {
    Fillings *fillings = filler->report->contents;
    report_add_member(filler->report, filler->index->model->ids[gap->slot], fillings->count);
    Filling *filling = fillings->items + fillings->count++;
    filling->field = field;
    filling->means = gap->donor == NO_SLOT ? NULL : fillings->imputation.values + gap->first;
    return filling;
}

/* NaN if the cell is missing or bad. */
static Status read_degrees(Source *source, int64_t id, uint32_t field, double *degrees) {
    sqlite3_value *value = NULL;
    TRY(source_copy_cell(source, id, field, &value));
    if (!value) return STATUS_CORRUPT;
    Cell cell;
    Status status = cell_of_value(value, &cell);
    if (!status) status = source_read_cell(source, field, &cell);
    sqlite3_value_free(value);
    *degrees = status ? NAN : row_value(&source->layout, source->row, source->fields.items[field].attribute);
    return status == STATUS_UNREADABLE ? SQLITE_OK : status;
}

static Status add_other_half(Filler *filler, const Gap *gap, uint32_t field, Half known) {
    Imputer *imputer = &((Fillings *)filler->report->contents)->imputer;
    Filling *filling = add_filling(filler, gap, field);
    if (!filling->means) return SQLITE_OK;
    if (!filler->searcher.probe.model)
        TRY(searcher_create(&filler->searcher, imputer->job.model, imputer->job.kernel, imputer->job.source));
    filling->means = filling->point;
    return impute_other_half(imputer, &filler->searcher, gap, known, filling->point);
}

/* The model knows only that the place is missing. The source tells which of its two cells are. */
static Status add_place(Filler *filler, const Gap *gap, uint32_t latitude) {
    Source *source = &filler->index->source;
    uint32_t longitude = source->fields.items[latitude].shape.partner;
    int64_t id = filler->index->model->ids[gap->slot];
    double north = NAN;
    double east = NAN;
    TRY(read_degrees(source, id, latitude, &north));
    TRY(read_degrees(source, id, longitude, &east));
    if (!isnan(north)) return add_other_half(filler, gap, longitude, (Half){ANGLE_LATITUDE, north});
    if (!isnan(east)) return add_other_half(filler, gap, latitude, (Half){ANGLE_LONGITUDE, east});
    add_filling(filler, gap, LESSER(latitude, longitude));
    add_filling(filler, gap, GREATER(latitude, longitude));
    return SQLITE_OK;
}

static Status add_gap(Filler *filler, const Gap *gap) {
    Source *source = &filler->index->source;
    const Model *model = filler->index->model;
    uint32_t field = source->column_fields[gap->column];
    if (model->layout.columns[gap->column].traits.place) return add_place(filler, gap, field);
    Filling *filling = add_filling(filler, gap, field);
    if (source_shape(source, field).kind->write || gap->donor == NO_SLOT) return SQLITE_OK;
    filling->means = NULL;
    return source_copy_cell(source, model->ids[gap->donor], field, &filling->spelling);
}

static Status list_fillings(Report *report, Index *index) {
    Fillings *fillings = report->contents;
    const Imputation *imputation = &fillings->imputation;
    size_t cells = imputation->count;
    for (size_t i = 0; i < imputation->count; i++)
        cells += index->model->layout.columns[imputation->gaps[i].column].traits.place;
    fillings->items = calloc(cells + 1, sizeof(Filling));
    if (!fillings->items) return SQLITE_NOMEM;
    Filler filler = {.report = report, .index = index};
    Status status = SQLITE_OK;
    for (size_t i = 0; i < imputation->count && !status; i++) status = add_gap(&filler, imputation->gaps + i);
    searcher_free(&filler.searcher);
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
    for (uint32_t i = 0; i < index->source.fields.count && imputation->count; i++) {
        TRY(fields_add(&fillings->fields, index->source.fields.items[i].name, ""));
        fillings->fields.items[i].shape = source_shape(&index->source, i);
    }
    return list_fillings(report, index);
}

static void result_column(const Report *report, const Group *group, uint32_t member, int column,
                          sqlite3_context *context) {
    const Fillings *fillings = report->contents;
    const Filling *filling = fillings->items + group->first + member;
    const Field *field = fillings->fields.items + filling->field;
    if (column == AT_NAME)
        sqlite3_result_text(context, field->name, -1, SQLITE_TRANSIENT);
    else if (filling->spelling)
        sqlite3_result_value(context, filling->spelling);
    else if (filling->means)
        field->shape.kind->write(fillings->parser, context, filling->means, field->shape.width);
}

static void free_contents(void *contents) {
    Fillings *fillings = contents;
    for (size_t i = 0; i < fillings->count; i++) sqlite3_value_free(fillings->items[i].spelling);
    free(fillings->items);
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
