/* The CMM's input vector for an exact search: each code's least term, scaled to small integers. */
#ifndef AURAKNN_LOOKUP_TABLE_H
#define AURAKNN_LOOKUP_TABLE_H

#include "search/search.h"

/* What an input vector's scale should map the limit to. Sums need room to saturate above it. */
static inline uint32_t input_full_scale(uint32_t attributes) {
    return attributes <= MAX_NARROW ? UINT8_MAX - 1 : LESSER(10 * attributes, UINT16_MAX - 1U);
}

void input_reset(Searcher *searcher);

/*
 * Follows the searcher's limit, and fills the vector anew once that has fallen far enough to waste precision.
 */
void input_update(Searcher *searcher);

/*
 * Late in a search most leaves have no candidate, and 4-bit codes can show that in half the bytes. Returns
 * those of a node's leaves that may still have one. While it rules out too few, it rests.
 */
uint64_t input_screen_leaves(Searcher *searcher, uint32_t first, uint64_t leaves);

#endif
