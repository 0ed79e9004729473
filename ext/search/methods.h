/* The ways to choose candidates. Each hands them to the rerank queue. */
#ifndef AURAKNN_METHODS_H
#define AURAKNN_METHODS_H

#include "search/search.h"

Status choose_by_bounds(Searcher *searcher);
Status choose_by_l_max(Searcher *searcher);

/* What the input vector's scale should map a limit to: sums of 8 bits need room to saturate above it. */
static inline uint32_t input_full_scale(uint32_t attributes) {
    return attributes <= MAX_NARROW ? UINT8_MAX - 1 : LESSER(12 * attributes, UINT16_MAX - 1U);
}

#endif
