#include "analysis/impute/impute.h"

#include "cmm/cache.h"

typedef struct Filling {
    const Job *job;
    Imputation *imputation;
    uint32_t k;
    size_t *first_gaps; /* by slot */
    Filter with_gaps;
    Filter *donors;                   /* by column: the rows that have it; NULL if no gap needs it */
    const Gap **first_blank;          /* by column: the first gap in a row with no values */
    uint32_t last_slots[MAX_THREADS]; /* of each worker, plus one */
} Filling;

void imputation_free(Imputation *imputation) {
    free(imputation->gaps);
    free(imputation->values);
    *imputation = (Imputation){0};
}

typedef struct Ballot {
    double category;
    size_t rank;
} Ballot;

static int compare_ballots(const void *a, const void *b) {
    const Ballot *left = a;
    const Ballot *right = b;
    if (left->category != right->category) return left->category < right->category ? -1 : 1;
    return left->rank < right->rank ? -1 : 1;
}

/* The rank of the nearest row that has the commonest category. */
static size_t count_ballots(Ballot *ballots, size_t count) {
    qsort(ballots, count, sizeof *ballots, compare_ballots);
    size_t winner = 0;
    size_t most = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ballots[end].category == ballots[first].category) end++;
        if (end - first < most || (end - first == most && ballots[first].rank > winner)) continue;
        most = end - first;
        winner = ballots[first].rank;
    }
    return winner;
}

static Status pool_neighbors(Searcher *searcher, const Column *column, double *means, Ballot *ballots) {
    const Nearest *nearest = &searcher->nearest;
    for (size_t rank = 0; rank < nearest->count; rank++) {
        const void *row = NULL;
        TRY(searcher_read(searcher, nearest->items[rank].slot, &row));
        for (uint32_t i = 0; i < column->width; i++)
            means[i] += row_value(&searcher->probe.model->layout, row, column->first + i);
        if (ballots) ballots[rank] = (Ballot){((const double *)row)[column->first], rank};
    }
    for (uint32_t i = 0; i < column->width; i++) means[i] /= (double)nearest->count;
    return STATUS_OK;
}

static Status fill_gap(const Filling *filling, Searcher *searcher, Gap *gap) {
    const Column *column = filling->job->model->layout.columns + gap->column;
    Request request = request_for(filling->k, NO_SLOT);
    request.filter = filling->donors + gap->column;
    /* Nothing tells donors apart for a row with no values, so all of them count. */
    if (filling->first_blank[gap->column] == gap) request.k = UINT32_MAX;
    TRY(search(searcher, &request));
    size_t count = searcher->nearest.count;
    if (!count) return STATUS_OK;
    Ballot *ballots = column->traits.by_equality ? calloc(count, sizeof *ballots) : NULL;
    if (column->traits.by_equality && !ballots) return STATUS_NO_MEMORY;
    Status status = pool_neighbors(searcher, column, filling->imputation->values + gap->first, ballots);
    if (!status) gap->donor = searcher->nearest.items[ballots ? count_ballots(ballots, count) : 0].slot;
    free(ballots);
    return status;
}

static bool is_blank(const Imputation *imputation, const Gap *gap, uint32_t columns) {
    size_t first = (size_t)(gap - imputation->gaps) - gap->column;
    return first < imputation->count && first + columns <= imputation->count &&
           imputation->gaps[first].slot == gap->slot &&
           imputation->gaps[first + columns - 1].slot == gap->slot;
}

static void copy_answers(const Filling *filling, uint32_t from_slot, uint32_t to_slot) {
    const Imputation *imputation = filling->imputation;
    const Gap *from = imputation->gaps + filling->first_gaps[from_slot];
    for (Gap *to = imputation->gaps + filling->first_gaps[to_slot];
         to < imputation->gaps + imputation->count && to->slot == to_slot; to++, from++) {
        to->donor = from->donor;
        to->first = from->first;
    }
}

static Status fill_row(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    Filling *filling = context;
    const Imputation *imputation = filling->imputation;
    const Layout *layout = &filling->job->model->layout;
    const void *row = NULL;
    TRY(searcher_read(searcher, slot, &row));
    probe_aim_at_row(&searcher->probe, row);
    bool blank = !searcher->probe.present;
    searcher->probe.present += blank;

    /* Equal rows lie together, and each search among them would go through all their equal donors. */
    uint32_t last = filling->last_slots[worker];
    const void *last_row = last && !blank ? cache_row(filling->job->model, last - 1) : NULL;
    filling->last_slots[worker] = slot + 1;
    if (last_row && memcmp(last_row, row, layout->row_size) == 0) {
        copy_answers(filling, last - 1, slot);
        return STATUS_OK;
    }
    for (Gap *gap = imputation->gaps + filling->first_gaps[slot];
         gap < imputation->gaps + imputation->count && gap->slot == slot; gap++)
        if (!blank || filling->first_blank[gap->column] == gap) TRY(fill_gap(filling, searcher, gap));
    return STATUS_OK;
}

static Status find_donors(Filling *filling, uint32_t column) {
    const Model *model = filling->job->model;
    if (filling->donors[column].rows) return STATUS_OK;
    TRY(filter_reset(filling->donors + column, model));
    for (uint32_t slot = 0; slot < model->slot_count; slot++)
        if (!model_is_missing(model, slot, model->layout.columns[column].first))
            filter_add(filling->donors + column, slot);
    return STATUS_OK;
}

static Status list_gaps(Filling *filling, uint32_t slot, size_t *values) {
    const Model *model = filling->job->model;
    Imputation *imputation = filling->imputation;
    filling->first_gaps[slot] = imputation->count;
    for (uint32_t c = 0; c < model->layout.column_count; c++) {
        if (!model_is_missing(model, slot, model->layout.columns[c].first)) continue;
        TRY(find_donors(filling, c));
        TRY(RESERVE(imputation->gaps, imputation->capacity, imputation->count + 1));
        imputation->gaps[imputation->count++] = (Gap){slot, c, NO_SLOT, *values};
        *values += model->layout.columns[c].width;
        filter_add(&filling->with_gaps, slot);
    }
    return STATUS_OK;
}

static Status fill_gaps(Filling *filling, const uint32_t *slots, uint32_t count) {
    Imputation *imputation = filling->imputation;
    uint32_t columns = filling->job->model->layout.column_count;
    size_t values = 0;
    for (uint32_t i = 0; i < count; i++) TRY(list_gaps(filling, slots[i], &values));
    if (!values) return STATUS_OK;
    imputation->values = calloc(values, sizeof(double));
    if (!imputation->values) return STATUS_NO_MEMORY;

    /* All rows with no values get the same answers, so only the first is worked out. */
    Gap *end = imputation->gaps + imputation->count;
    for (Gap *gap = imputation->gaps; gap < end; gap++)
        if (is_blank(imputation, gap, columns) && !filling->first_blank[gap->column])
            filling->first_blank[gap->column] = gap;
    TRY(job_each_row(filling->job, &filling->with_gaps, fill_row, filling));
    for (Gap *gap = imputation->gaps; gap < end; gap++) {
        if (!is_blank(imputation, gap, columns)) continue;
        gap->donor = filling->first_blank[gap->column]->donor;
        gap->first = filling->first_blank[gap->column]->first;
    }
    return STATUS_OK;
}

void imputer_free(Imputer *imputer) {
    *imputer = (Imputer){0};
}

Status impute(Imputer *imputer, uint32_t k, uint32_t only, Imputation *imputation) {
    const Job *job = &imputer->job;
    const Model *model = job->model;
    uint32_t columns = model->layout.column_count;
    *imputation = (Imputation){0};
    Filling filling = {.job = job,
                       .imputation = imputation,
                       .k = k,
                       .first_gaps = calloc((size_t)model->slot_count + 1, sizeof(size_t)),
                       .donors = calloc(columns, sizeof(Filter)),
                       .first_blank = calloc(columns, sizeof(const Gap *))};
    uint32_t *slots = NULL;
    Status status = filling.first_gaps && filling.donors && filling.first_blank
                        ? filter_reset(&filling.with_gaps, model)
                        : STATUS_NO_MEMORY;
    if (!status && only == NO_SLOT) status = model_slots_by_id(model, &slots);
    if (!status)
        status = slots ? fill_gaps(&filling, slots, model->row_count) : fill_gaps(&filling, &only, 1);
    for (uint32_t c = 0; filling.donors && c < columns; c++) filter_free(filling.donors + c);
    free(filling.donors);
    free(filling.first_blank);
    free(filling.first_gaps);
    filter_free(&filling.with_gaps);
    free(slots);
    return status;
}
