#include "search/search.h"

#include "search/exact.h"
#include "search/l_max.h"
#include "search/rerank.h"
#include "search/verify.h"

static Status choose_all(Searcher *searcher) {
    for (uint32_t leaf = 0; leaf < model_leaf_count(searcher->probe.model); leaf++) {
        TRY(rerank_later(searcher, leaf, eligible_rows(searcher, leaf, UINT64_MAX)));
        TRY(rerank_pace(searcher, 1));
    }
    return STATUS_OK;
}

/* Returns whether there is anything to look for. */
static bool begin_search(Searcher *searcher, const Request *request) {
    const Model *model = searcher->probe.model;
    ASSERT(!model->unsettled);
    ASSERT(!request->filter || request->filter->leaf_capacity == model->leaf_capacity);
    searcher->request = *request;
    /* The k-th distance starts at the radius, so it would be below `enough` before any row was found. */
    if (request->radius < request->enough) searcher->request.enough = 0;
    searcher->candidates = 0;
    searcher->waiting_count = 0;
    searcher->table.code_span = model->quantiser.code_span;
    searcher->limit = probe_bound_limit(&searcher->probe, request->radius);
    nearest_start(&searcher->nearest, searcher->probe.kernel, LESSER(request->k, model->searchable_count),
                  request->radius);
    return searcher->nearest.k && searcher->probe.present && request->radius >= 0;
}

static Status end_search(Searcher *searcher) {
    TRY(rerank_now(searcher));
    return nearest_finish(&searcher->nearest);
}

Status search(Searcher *searcher, const Request *request) {
    if (!begin_search(searcher, request)) return STATUS_OK;
    TRY(request->method == METHOD_EXACT  ? choose_by_bounds(searcher)
        : request->method == METHOD_SCAN ? choose_all(searcher)
                                         : choose_by_l_max(searcher));
    TRY(end_search(searcher));
    ASSERT(request->method != METHOD_EXACT || answer_passes_spot_check(searcher));
    return STATUS_OK;
}

Status search_among(Searcher *searcher, const Request *request, const uint32_t *slots, uint32_t count) {
    if (!begin_search(searcher, request)) return STATUS_OK;
    for (uint32_t i = 0; i < count; i++)
        if (slots[i] != request->skip && model_is_searchable(searcher->probe.model, slots[i]))
            TRY(rerank_slot_later(searcher, slots[i]));
    return end_search(searcher);
}
