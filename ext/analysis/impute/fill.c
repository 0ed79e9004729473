#include "analysis/impute/fill.h"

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

static Status pool_listed(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    Pool *pool = context;
    for (uint32_t i = begin; i < end; i++) TRY(pool_donor(pool, word_index(pool->listed[i])));
    return STATUS_OK;
}

static Pool pool_start(Searcher *searcher, const Column *column, double *sums) {
    return (Pool){.searcher = searcher, .column = column, .sums = sums, .first_donor = NO_SLOT};
}

/* Turns the sums into means, and returns the donor. */
static uint32_t pool_finish(Pool *pool) {
    for (uint32_t i = 0; pool->count && i < pool->column->width; i++) pool->sums[i] /= pool->count;
    const Support *winner = vote_winner(&pool->vote);
    uint32_t donor = winner ? winner->nearest.voter : pool->first_donor;
    vote_free(&pool->vote);
    return donor;
}

Status fill_from_nearest(Searcher *searcher, const Column *column, double *means, uint32_t *donor) {
    const Nearest *nearest = &searcher->nearest;
    Pool pool = pool_start(searcher, column, means);
    Status status = STATUS_OK;
    for (size_t i = 0; i < nearest->count && !status; i++) status = pool_donor(&pool, nearest->items[i].slot);
    *donor = pool_finish(&pool);
    return status;
}

/* Nothing tells them apart, so they come by id, as in any tie. */
Status fill_from_all(Searcher *searcher, Donors *donors, const Column *column, double *means,
                     uint32_t *donor) {
    uint64_t *words = NULL;
    TRY(donors_by_id(donors, searcher->probe.model, column, &words));
    Pool pool = pool_start(searcher, column, means);
    pool.listed = words;
    Status status = parallel_for((Crew){1, &searcher->source->poller}, donors->listed.count,
                                 grain_for(column->width), pool_listed, &pool);
    free(words);
    *donor = pool_finish(&pool);
    return status;
}
