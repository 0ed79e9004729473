#include "search/search.h"

#include "cmm/cache.h"
#include "search/methods.h"
#include "search/rerank.h"

static void take_searcher_arrays(Arena *arena, void *owner) {
    Searcher *searcher = owner;
    const Layout *layout = &searcher->probe.model->layout;
    searcher->spare_rows = arena_take(arena, ROW_BATCH, layout->row_size);
    TAKE(arena, searcher->entries, (size_t)layout->attributes * MAX_CODES);
    TAKE(arena, searcher->attribute_order, layout->attributes + LOOK_AHEAD);
    TAKE(arena, searcher->twins.query, layout->attributes);
    TAKE(arena, searcher->ranking, 2 * (size_t)layout->attributes);
}

Status searcher_create(Searcher *searcher, const Model *model, const Kernel *kernel, RowSource *source) {
    *searcher = (Searcher){.source = source};
    TRY(probe_create(&searcher->probe, model, kernel));
    TRY(arena_create(&searcher->arena, take_searcher_arrays, searcher));
    memset(searcher->entries, 0, (size_t)model->layout.attributes * MAX_CODES);
    for (uint32_t i = 0; i < model->layout.attributes + LOOK_AHEAD; i++) searcher->attribute_order[i] = i;
    searcher->input = (Input){.entries = searcher->entries,
                              .order = searcher->attribute_order,
                              .wide = model->layout.attributes > MAX_NARROW,
                              .attributes = model->layout.attributes};
    return STATUS_OK;
}

void searcher_free(Searcher *searcher) {
    probe_free(&searcher->probe);
    nearest_free(&searcher->nearest);
    arena_free(&searcher->arena);
    free(searcher->nodes);
    free(searcher->twins.slots);
    free(searcher->frontier);
    *searcher = (Searcher){0};
}

Status searcher_read(Searcher *searcher, uint32_t slot, const void **row) {
    return cache_read(searcher->probe.model, searcher->source, slot, searcher->spare_rows, row);
}

Status searcher_aim_at_slot(Searcher *searcher, uint32_t slot) {
    const void *row = NULL;
    TRY(searcher_read(searcher, slot, &row));
    probe_aim_at_row(&searcher->probe, row);
    return STATUS_OK;
}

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
    searcher->request = *request;
    searcher->candidates = 0;
    searcher->waiting_count = 0;
    searcher->input.code_span = model->quantiser.code_span;
    searcher->limit = probe_bound_limit(&searcher->probe, request->radius);
    nearest_start(&searcher->nearest, searcher->probe.kernel, LESSER(request->k, model->row_count),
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
    return end_search(searcher);
}

Status search_among(Searcher *searcher, const Request *request, const uint32_t *slots, uint32_t count) {
    if (!begin_search(searcher, request)) return STATUS_OK;
    for (uint32_t i = 0; i < count; i++)
        if (slots[i] != request->skip) TRY(rerank_slot_later(searcher, slots[i]));
    return end_search(searcher);
}
