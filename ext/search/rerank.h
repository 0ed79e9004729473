/* The last step of every method: candidates get their true distances and compete for the k places. */
#ifndef AURAKNN_RERANK_H
#define AURAKNN_RERANK_H

#include "search/search.h"

/* Those of some rows of a leaf that the request allows. */
static inline uint64_t eligible_rows(const Searcher *searcher, uint32_t leaf, uint64_t rows) {
    const Request *request = &searcher->request;
    const Model *model = searcher->probe.model;
    rows &= model->live[leaf] & filter_rows(request->filter, leaf);
    if (request->skip / LEAF_ROWS == leaf) rows &= ~((uint64_t)1 << (request->skip % LEAF_ROWS));
    for (uint64_t each = request->ids ? rows : 0; each;) {
        uint32_t lane = take_bit(&each);
        int64_t id = model->ids[leaf * LEAF_ROWS + lane];
        rows ^= (uint64_t)(id < request->ids->least || id > request->ids->greatest) << lane;
    }
    return rows;
}

/* Queues some rows of a leaf, and starts their way from memory. */
Status rerank_later(Searcher *searcher, uint32_t leaf, uint64_t rows);

static inline Status rerank_slot_later(Searcher *searcher, uint32_t slot) {
    return rerank_later(searcher, slot / LEAF_ROWS, (uint64_t)1 << (slot % LEAF_ROWS));
}

/* Reranks the queue and tightens the searcher's limit. */
Status rerank_now(Searcher *searcher);

/* Polls the host after each so much work. */
Status rerank_pace(Searcher *searcher, uint32_t leaves);

#endif
