#include "analysis/impute/fill.h"

#include "analysis/impute/donors.h"
#include "analysis/job.h"
#include "analysis/vote.h"
#include "base/sort.h"

/* The donors taken so far. They come nearest first, so a tied vote goes to the nearest. */
typedef struct Pool {
    Searcher *searcher;
    const Column *column;
    double *sums;
    Vote vote;
    uint32_t count, first_donor;
    const uint64_t *listed; /* for `pool_listed`: words whose indexes are slots */
} Pool;

static inline Status pool_donor(Pool *pool, uint32_t slot) {
    const Layout *layout = &pool->searcher->probe.model->layout;
    const Column *column = pool->column;
    const void *row = NULL;
    TRY(searcher_read(pool->searcher, slot, &row));
    if (!pool->count++) pool->first_donor = slot;
    if (column->traits.by_equality) {
        uint32_t label = (uint32_t)category_serial(row_value(layout, row, column->first));
        return vote_cast(&pool->vote, (Ballot){.label = label, .voter = slot, .weight = 1}, NULL);
    }
    for (uint32_t i = 0; i < column->width; i++) pool->sums[i] += row_value(layout, row, column->first + i);
    return STATUS_OK;
}

static Status pool_nearest(Pool *pool, Filter *donors, uint32_t k) {
    const Nearest *nearest = &pool->searcher->nearest;
    TRY(donors_search(donors, pool->searcher, pool->column, k));
    for (size_t i = 0; i < nearest->count; i++) TRY(pool_donor(pool, nearest->items[i].slot));
    return STATUS_OK;
}

static Status pool_listed(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    Pool *pool = context;
    for (uint32_t i = begin; i < end; i++) TRY(pool_donor(pool, word_index(pool->listed[i])));
    return STATUS_OK;
}

/* Nothing tells donors apart for a row with no values, so all of them count, by id as in any tie. */
static Status pool_all(Pool *pool, Filter *donors) {
    Searcher *searcher = pool->searcher;
    TRY(donors_list(donors, searcher->probe.model, pool->column));
    uint64_t *words = calloc(2 * (size_t)donors->count + 1, sizeof *words);
    if (!words) return STATUS_NO_MEMORY;
    uint32_t count = 0;
    for (uint32_t slot = 0; (slot = filter_next(donors, slot)) != NO_SLOT; slot++) words[count++] = slot;
    model_sort_by_id(searcher->probe.model, words, count);
    pool->listed = words;
    Crew alone = {1, searcher->source ? &searcher->source->poller : NULL};
    Status status = parallel_for(alone, count, grain_for(pool->column->width), pool_listed, pool);
    free(words);
    return status;
}

Status fill_gap(Searcher *searcher, Filter *donors, uint32_t k, Gap *gap, double *values) {
    const Model *model = searcher->probe.model;
    const Column *column = model->layout.columns + gap->column;
    if (!has_values(model, column->first)) return STATUS_OK;
    double *means = values + gap->first;
    Pool pool = {.searcher = searcher, .column = column, .sums = means, .first_donor = NO_SLOT};
    Status status = searcher->probe.present ? pool_nearest(&pool, donors, k) : pool_all(&pool, donors);
    for (uint32_t i = 0; pool.count && i < column->width; i++) means[i] /= pool.count;
    const Support *winner = vote_winner(&pool.vote);
    gap->donor = winner ? winner->nearest.voter : pool.first_donor;
    vote_free(&pool.vote);
    return status;
}
