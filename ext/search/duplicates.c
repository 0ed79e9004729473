#include "search/duplicates.h"

/* What the query says of an attribute, where that can affect a distance. */
static double telling_value(const Probe *probe, uint32_t attribute) {
    return probe->weights[attribute] > 0 ? probe->query[attribute] : INFINITY;
}

static bool is_aimed_at_twins(const Searcher *searcher) {
    const Twins *twins = &searcher->twins;
    const Probe *probe = &searcher->probe;
    bool same = twins->known && twins->changes == probe->model->changes;
    for (uint32_t i = 0; same && i < probe->model->layout.attributes; i++)
        same = twins->query[i] == telling_value(probe, i);
    return same;
}

static void adopt_query(Searcher *searcher) {
    Twins *twins = &searcher->twins;
    const Probe *probe = &searcher->probe;
    if (is_aimed_at_twins(searcher)) return;
    for (uint32_t i = 0; i < probe->model->layout.attributes; i++) twins->query[i] = telling_value(probe, i);
    twins->known = true;
    twins->changes = probe->model->changes;
    twins->count = 0;
    twins->distance_past = -1;
}

/* One more than k, with no row left out, holds the k nearest of every twin. */
static Status keep_nearest(Searcher *searcher, uint32_t k) {
    Twins *twins = &searcher->twins;
    const Nearest *nearest = &searcher->nearest;
    Request request = request_for(k + 1, NO_SLOT);
    adopt_query(searcher);
    TRY(search(searcher, &request));
    TRY(RESERVE(twins->slots, twins->capacity, nearest->count));
    for (size_t i = 0; i < nearest->count; i++) twins->slots[i] = nearest->items[i].slot;
    twins->count = (uint32_t)nearest->count;
    return STATUS_OK;
}

Status search_from_row(Searcher *searcher, const Request *request) {
    const Nearest *nearest = &searcher->nearest;
    uint64_t earlier_candidates = 0;
    if (request->method != METHOD_EXACT || request->skip == NO_SLOT) return search(searcher, request);
    if (searcher->twins.count <= request->k || !is_aimed_at_twins(searcher)) {
        TRY(search(searcher, request));
        if (!nearest->count || nearest->items[nearest->count - 1].distance > 0 || request->enough > 0)
            return STATUS_OK;
        earlier_candidates = searcher->candidates;
        TRY(keep_nearest(searcher, request->k));
    }
    TRY(search_among(searcher, request, searcher->twins.slots, searcher->twins.count));
    searcher->candidates = GREATER(earlier_candidates, searcher->candidates);
    return STATUS_OK;
}

Status search_past_duplicates(Searcher *searcher, double *distance) {
    Twins *twins = &searcher->twins;
    adopt_query(searcher);
    if (twins->distance_past < 0) {
        Request request = request_for(1, NO_SLOT);
        request.after = &(Neighbor){.distance = 0, .id = INT64_MAX};
        TRY(search(searcher, &request));
        twins->distance_past = searcher->nearest.count ? searcher->nearest.items[0].distance : 0;
    }
    *distance = twins->distance_past;
    return STATUS_OK;
}
