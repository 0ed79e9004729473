#include "store/loan.h"

#include "cmm/cache.h"
#include "store/sync.h"

Loan index_lend(Index *index) {
    index->loans++;
    return (Loan){index, model_hold(index->model), log_position(&index->log), index->stamp};
}

void loan_return(Loan *loan) {
    if (!loan->model) return;
    ASSERT(loan->index->loans > 0);
    loan->index->loans--;
    model_release(loan->model);
    loan->model = NULL;
}

Status loan_check(Loan *loan) {
    if (cache_is_whole(loan->model)) return SQLITE_OK;
    Index *index = loan->index;
    TRY(index_sync(index, DEMAND_FEW_ROWS));
    if (positions_equal(log_position(&index->log), loan->position) && index->stamp == loan->stamp)
        return SQLITE_OK;
    return host_fail(
        &index->site.host, SQLITE_ABORT,
        "aura_knn: table \"%w\" changed while a query on it was being read, and its old values do not fit in "
        "cache_mb; read all the rows first, or raise aura_config('cache_mb')",
        index->source.table);
}
