/* The last step of every method: candidates get their true distances and compete for the k places. */
#ifndef AURAKNN_RERANK_H
#define AURAKNN_RERANK_H

#include "search/searcher.h"

static inline uint64_t eligible_rows(const Searcher *searcher, uint32_t leaf, uint64_t rows) {
    return request_rows(&searcher->request, searcher->probe.model, leaf, rows);
}

/* Queues some rows of a leaf, and starts their way from memory. */
Status rerank_later(Searcher *searcher, uint32_t leaf, uint64_t rows);

static inline Status rerank_slot_later(Searcher *searcher, uint32_t slot) {
    return rerank_later(searcher, slot / LEAF_ROWS, (uint64_t)1 << (slot % LEAF_ROWS));
}

/* Reranks the queue and tightens the searcher's limit. */
Status rerank_now(Searcher *searcher);

/* Counts some leaves as visited, and polls the host when they come to enough work. */
Status rerank_pace(Searcher *searcher, uint32_t leaves);

#endif
