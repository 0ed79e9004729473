/* An exact search's look-up table: each code's least term, scaled to a small integer and rounded down. */
#ifndef AURAKNN_LOOKUP_TABLE_H
#define AURAKNN_LOOKUP_TABLE_H

#include "search/searcher.h"

/*
 * What a table's scale should map the limit to. It is below the value at which sums saturate, so that a
 * saturated sum is beyond the limit.
 */
static inline uint32_t lookup_full_scale(uint32_t attributes) {
    enum { UNITS_PER_ATTRIBUTE = 10 }; /* rounding then loses a twentieth, as in the widest narrow table */
    return attributes <= MAX_NARROW ? UINT8_MAX - 1
                                    : LESSER(UNITS_PER_ATTRIBUTE * attributes, UINT16_MAX - 1U);
}

/* Writes MAX_CODES entries for each attribute, at `scale` entries per unit of bound. */
void lookup_fill(const Probe *probe, float scale, uint8_t *entries);

/* Begins a search. */
void lookup_reset(Searcher *searcher);

/* Follows the searcher's limit, which must be finite. It fills the table anew where that gains precision. */
void lookup_update(Searcher *searcher);

/*
 * Late in a search most leaves have no candidate, and 4-bit codes can show that in half the bytes. Returns
 * those of a node's leaves that may still have one. While it rules out too few, it rests.
 */
uint64_t lookup_screen_leaves(Searcher *searcher, uint32_t first, uint64_t leaves);

#endif
