#include "vtab/reports/problems_report.h"

#include "cmm/fences.h"

enum { AT_NAME = 1, AT_VALUE, AT_REASON, PROBLEM_COLUMNS };

typedef struct Problem {
    int64_t id; /* first, for compare_ids */
    uint32_t field;
    sqlite3_value *value;
    char *explanation; /* NULL for a wild value */
} Problem;

typedef struct Problems {
    Source *source; /* while they are being found */
    Fields fields;
    Problem *items;
    size_t count, capacity;
} Problems;

static Status add_problem(Problems *problems, int64_t id, uint32_t field) {
    TRY(RESERVE(problems->items, problems->capacity, problems->count + 1));
    Problem *problem = problems->items + problems->count++;
    *problem = (Problem){.id = id, .field = field};
    return source_copy_cell(problems->source, id, field, &problem->value);
}

static Status add_bad_cell(void *context, int64_t id, uint32_t field, const Cell *cell) {
    Problems *problems = context;
    TRY(add_problem(problems, id, field));
    sqlite3_str *explanation = sqlite3_str_new(NULL);
    sqlite3_str_appendall(explanation, "bad: ");
    kind_explain(&problems->source->reader, source_shape(problems->source, field), cell, explanation);
    char **text = &problems->items[problems->count - 1].explanation;
    TRY(finish_text(explanation, text));
    mend_utf8(*text);
    return SQLITE_OK;
}

static Status add_wild_cells(Problems *problems, const Model *model, uint32_t field) {
    uint32_t *slots = NULL;
    uint32_t count = 0;
    const Column *column = model->layout.columns + problems->source->fields.items[field].column;
    Status status = fences_list_wild(model, column, &slots, &count);
    for (uint32_t i = 0; i < count && !status; i++)
        status = add_problem(problems, model->ids[slots[i]], field);
    free(slots);
    return status;
}

static int compare_problems(const void *a, const void *b) {
    int by_id = compare_ids(a, b);
    return by_id ? by_id : (int)((const Problem *)a)->field - (int)((const Problem *)b)->field;
}

static Status fill_report(Report *report, Index *index, Report *earlier) {
    (void)earlier;
    Problems *problems = report->contents;
    const Fields *fields = &index->source.fields;
    bool any_bad = false;
    problems->source = &index->source;
    for (uint32_t i = 0; i < fields->count; i++) {
        TRY(fields_add(&problems->fields, fields->items[i].name, ""));
        TRY(add_wild_cells(problems, index->model, i));
        any_bad |= fields->items[i].bad.at_most > 0;
    }
    if (any_bad) TRY(source_scan(&index->source, add_bad_cell, NULL, problems));
    if (problems->count) qsort(problems->items, problems->count, sizeof(Problem), compare_problems);
    TRY(report_reserve_groups(report, LESSER(problems->count, (size_t)MAX_ROWS)));
    for (size_t i = 0; i < problems->count; i++) report_add_member(report, problems->items[i].id, i);
    return SQLITE_OK;
}

static void result_column(const Report *report, const Group *group, uint32_t member, int column,
                          sqlite3_context *context) {
    const Problems *problems = report->contents;
    const Problem *problem = problems->items + group->first + member;
    if (column == AT_NAME)
        sqlite3_result_text(context, problems->fields.items[problem->field].name, -1, SQLITE_TRANSIENT);
    else if (column == AT_REASON)
        sqlite3_result_text(
            context, problem->explanation ? problem->explanation : "wild: far from the column's other values",
            -1, SQLITE_TRANSIENT);
    else if (problem->value)
        sqlite3_result_value(context, problem->value);
}

static void free_contents(void *contents) {
    Problems *problems = contents;
    for (size_t i = 0; i < problems->count; i++) {
        sqlite3_value_free(problems->items[i].value);
        sqlite3_free(problems->items[i].explanation);
    }
    free(problems->items);
    fields_free(&problems->fields);
}

const ReportKind problems_report = {
    .name = "aura_problems",
    .usage = "aura_problems('nn')",
    .visible_sql = "id INTEGER, name TEXT, value, reason TEXT",
    .visible_columns = PROBLEM_COLUMNS,
    .argument_names = {"index_name"},
    .required_arguments = 1,
    .contents_size = sizeof(Problems),
    .describes_source = true,
    .fill = fill_report,
    .column = result_column,
    .free_contents = free_contents,
};
