#include "search/duplicates.h"

/* What the query says of an attribute, where that can affect a distance. */
static double effective_value(const Probe *probe, uint32_t attribute) {
    return probe->weights[attribute] > 0 ? probe->query[attribute] : INFINITY;
}

static bool is_aimed_at_duplicates(const Searcher *searcher) {
    const Duplicates *duplicates = &searcher->duplicates;
    const Probe *probe = &searcher->probe;
    bool same = duplicates->known && duplicates->changes == probe->model->changes;
    for (uint32_t i = 0; same && i < probe->model->layout.attributes; i++)
        same = duplicates->query[i] == effective_value(probe, i);
    return same;
}

static void adopt_query(Searcher *searcher) {
    Duplicates *duplicates = &searcher->duplicates;
    const Probe *probe = &searcher->probe;
    if (is_aimed_at_duplicates(searcher)) return;
    for (uint32_t i = 0; i < probe->model->layout.attributes; i++)
        duplicates->query[i] = effective_value(probe, i);
    duplicates->known = true;
    duplicates->changes = probe->model->changes;
    duplicates->count = 0;
}

/* One more than k, with no row left out, holds the k nearest of every duplicate. */
static Status keep_nearest(Searcher *searcher, uint32_t k) {
    Duplicates *duplicates = &searcher->duplicates;
    const Nearest *nearest = &searcher->nearest;
    Request request = request_for(k + 1, NO_SLOT);
    adopt_query(searcher);
    TRY(search(searcher, &request));
    TRY(RESERVE(duplicates->slots, duplicates->capacity, nearest->count));
    for (size_t i = 0; i < nearest->count; i++) duplicates->slots[i] = nearest->items[i].slot;
    duplicates->count = (uint32_t)nearest->count;
    return STATUS_OK;
}

Status search_from_row(Searcher *searcher, const Request *request) {
    const Nearest *nearest = &searcher->nearest;
    uint64_t earlier_candidates = 0;
    if (request->method != METHOD_EXACT || request->skip == NO_SLOT) return search(searcher, request);
    ASSERT(!request->after && !request->filter && !request->ids);
    if (searcher->duplicates.count <= request->k || !is_aimed_at_duplicates(searcher)) {
        TRY(search(searcher, request));
        if (!nearest->count || nearest->items[nearest->count - 1].distance > 0 || request->enough > 0)
            return STATUS_OK;
        earlier_candidates = searcher->candidates;
        TRY(keep_nearest(searcher, request->k));
    }
    TRY(search_among(searcher, request, searcher->duplicates.slots, searcher->duplicates.count));
    searcher->candidates = GREATER(earlier_candidates, searcher->candidates);
    return STATUS_OK;
}
