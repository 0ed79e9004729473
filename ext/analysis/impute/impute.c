#include "analysis/impute/impute.h"

#include "base/sort.h"

void imputation_free(Imputation *imputation) {
    free(imputation->gaps);
    free(imputation->values);
    *imputation = (Imputation){0};
}

void imputer_free(Imputer *imputer) {
    for (uint32_t c = 0; c < imputer->column_count; c++) {
        Supply *supply = imputer->supplies + c;
        donors_free(&supply->donors);
        free(supply->means);
        for (Angle angle = 0; angle < ANGLES; angle++) free(supply->by_angle[angle].words);
    }
    free(imputer->supplies);
    answers_free(&imputer->answers);
    *imputer = (Imputer){0};
}

static bool has_gaps(const Model *model, uint32_t slot) {
    for (uint32_t c = 0; c < model->layout.column_count; c++)
        if (!has_value(model, slot, model->layout.columns + c)) return true;
    return false;
}

static Status fill_row(Imputer *imputer, Searcher *searcher, size_t first_gap) {
    const Answers *answers = &imputer->answers;
    const Model *model = imputer->job.model;
    TRY(searcher_aim_at_slot(searcher, answers->gaps[first_gap].slot));
    if (!searcher->probe.present) return STATUS_OK;
    for (size_t i = first_gap, end = answers_end_of_row(answers, first_gap); i < end; i++) {
        Gap *gap = answers->gaps + i;
        const Column *column = model->layout.columns + gap->column;
        if (!model_value_count(model, column)) continue;
        TRY(donors_search(&imputer->supplies[gap->column].donors, searcher, column, imputer->k));
        TRY(fill_from_nearest(searcher, column, answers->values + gap->first, &gap->donor));
    }
    return STATUS_OK;
}

static Status pool_column(const Job *job, const Column *column, Supply *supply) {
    Searcher searcher;
    Status status = searcher_create(&searcher, job->model, job->kernel, job->source);
    double *means = calloc(column->width, sizeof *means);
    if (!status)
        status = means ? fill_from_all(&searcher, &supply->donors, column, means, &supply->donor)
                       : STATUS_NO_MEMORY;
    searcher_free(&searcher);
    if (status)
        free(means);
    else
        supply->means = means;
    return status;
}

/* A gap has no nearest donors if its row is blank, or they all are. Such gaps share one answer a column. */
static Status fill_the_rest(Imputer *imputer, size_t first_gap) {
    const Answers *answers = &imputer->answers;
    const Model *model = imputer->job.model;
    for (Gap *gap = answers->gaps + first_gap; gap < answers->gaps + answers->gap_count; gap++) {
        const Column *column = model->layout.columns + gap->column;
        Supply *supply = imputer->supplies + gap->column;
        if (gap->donor != NO_SLOT || !model_value_count(model, column)) continue;
        if (!supply->means) TRY(pool_column(&imputer->job, column, supply));
        memcpy(answers->values + gap->first, supply->means, column->width * sizeof(double));
        gap->donor = supply->donor;
    }
    return STATUS_OK;
}

/* The copies still refer to the answers' values. */
static Status copy_gaps(const Answers *answers, uint32_t slot, size_t first_gap, Imputation *imputation) {
    size_t end = answers_end_of_row(answers, first_gap);
    TRY(RESERVE(imputation->gaps, imputation->capacity, imputation->count + end - first_gap));
    for (size_t i = first_gap; i < end; i++) {
        imputation->gaps[imputation->count] = answers->gaps[i];
        imputation->gaps[imputation->count++].slot = slot;
    }
    return STATUS_OK;
}

/* One row */

static Status fill_last_row(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    (void)slot;
    ASSERT(worker == 0);
    Imputer *imputer = context;
    return fill_row(imputer, searcher, imputer->answers.rows[imputer->answers.row_count - 1].first_gap);
}

static Status impute_one(Imputer *imputer, uint32_t slot, Imputation *imputation) {
    const Job *job = &imputer->job;
    Answers *answers = &imputer->answers;
    if (!has_gaps(job->model, slot)) return STATUS_OK;
    size_t known = answers->row_count;
    AnsweredRow row;
    TRY(answers_for_row(answers, job, slot, &row));
    if (answers->row_count > known) {
        TRY(job_each_listed(job, (RowList){&slot, 1}, imputer->k, fill_last_row, imputer));
        TRY(fill_the_rest(imputer, row.first_gap));
    }
    TRY(copy_gaps(answers, slot, row.first_gap, imputation));

    const Gap *last = imputation->gaps + imputation->count - 1;
    size_t first = imputation->gaps->first;
    size_t size = (last->first + job->model->layout.columns[last->column].width - first) * sizeof(double);
    imputation->values = malloc(size);
    if (!imputation->values) return STATUS_NO_MEMORY;
    memcpy(imputation->values, answers->values + first, size);
    for (size_t i = 0; i < imputation->count; i++) imputation->gaps[i].first -= first;
    return STATUS_OK;
}

/* Every row */

typedef struct TableWork {
    Imputer *imputer;
    size_t *first_gaps;  /* by slot, in the answers */
    uint64_t *with_gaps; /* words whose indexes are slots, and room to sort them */
    uint32_t count;
    RowList distinct; /* those of them that must search */
} TableWork;

static Status find_gaps(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    TableWork *work = context;
    const Job *job = &work->imputer->job;
    Answers *answers = &work->imputer->answers;
    for (uint32_t slot = begin; slot < end; slot++) {
        if (!model_is_live(job->model, slot) || !has_gaps(job->model, slot)) continue;
        AnsweredRow row;
        TRY(answers_for_row(answers, job, slot, &row));
        work->first_gaps[slot] = row.first_gap;
        work->with_gaps[work->count++] = slot;
        if (answers->row_count > work->distinct.count) work->distinct.slots[work->distinct.count++] = slot;
    }
    return STATUS_OK;
}

static Status fill_distinct_row(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    (void)worker;
    const TableWork *work = context;
    return fill_row(work->imputer, searcher, work->first_gaps[slot]);
}

static Status fill_table(TableWork *work, Imputation *imputation) {
    Imputer *imputer = work->imputer;
    const Job *job = &imputer->job;
    const Model *model = job->model;
    Answers *answers = &imputer->answers;
    TRY(parallel_for(job_solo(job), model->slot_count,
                     grain_for((uint64_t)ROW_READ_COST * model->layout.attributes), find_gaps, work));
    for (size_t i = 0; i < answers->gap_count; i++) {
        uint32_t column = answers->gaps[i].column;
        TRY(donors_list(&imputer->supplies[column].donors, model, model->layout.columns + column));
    }
    TRY(job_each_listed(job, work->distinct, imputer->k, fill_distinct_row, work));
    if (work->count) TRY(fill_the_rest(imputer, 0));

    model_sort_by_id(model, work->with_gaps, work->count);
    for (uint32_t i = 0; i < work->count; i++) {
        uint32_t slot = word_index(work->with_gaps[i]);
        TRY(copy_gaps(answers, slot, work->first_gaps[slot], imputation));
    }
    imputation->values = answers->values;
    answers->values = NULL;
    return STATUS_OK;
}

static Status impute_all(Imputer *imputer, Imputation *imputation) {
    ASSERT(!imputer->answers.row_count);
    size_t slots = (size_t)imputer->job.model->slot_count + 1;
    TableWork work = {.imputer = imputer,
                      .first_gaps = calloc(slots, sizeof(size_t)),
                      .with_gaps = calloc(2 * slots, sizeof(uint64_t)),
                      .distinct.slots = calloc(slots, sizeof(uint32_t))};
    Status status = work.first_gaps && work.with_gaps && work.distinct.slots ? fill_table(&work, imputation)
                                                                             : STATUS_NO_MEMORY;
    free(work.first_gaps);
    free(work.with_gaps);
    free(work.distinct.slots);
    return status;
}

Status impute(Imputer *imputer, uint32_t k, uint32_t only, Imputation *imputation) {
    ASSERT(k > 0);
    *imputation = (Imputation){0};
    uint32_t columns = imputer->job.model->layout.column_count;
    if (!imputer->supplies) imputer->supplies = calloc(columns, sizeof(Supply));
    if (!imputer->supplies) return STATUS_NO_MEMORY;
    imputer->column_count = columns;
    bool all = only == NO_SLOT;
    if (all || k != imputer->k) answers_free(&imputer->answers);
    imputer->k = k;
    Status status = all ? impute_all(imputer, imputation) : impute_one(imputer, only, imputation);
    /* A failure leaves answers unfilled, and the whole table's have gone to the caller. */
    if (status || all) answers_free(&imputer->answers);
    return status;
}

Status impute_other_half(Imputer *imputer, Searcher *searcher, const Gap *gap, Half half, double *point) {
    const Column *column = imputer->job.model->layout.columns + gap->column;
    Supply *supply = imputer->supplies + gap->column;
    uint32_t donor = NO_SLOT;
    ASSERT(column->traits.place && gap->donor != NO_SLOT);
    memset(point, 0, column->width * sizeof *point);
    TRY(searcher_aim_at_slot(searcher, gap->slot));
    TRY(halves_search(supply->by_angle + half.angle, &supply->donors, searcher, column, half, imputer->k));
    return fill_from_nearest(searcher, column, point, &donor);
}
