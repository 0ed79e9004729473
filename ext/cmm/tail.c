#include "cmm/tail.h"

#include "base/assert.h"

#include <stdlib.h>

void tail_free(Tail *tail) {
    free(tail->listed);
    *tail = EMPTY_TAIL;
}

Status tail_start(Tail *tail, uint32_t depth, double edge) {
    ASSERT(depth > 0);
    tail_free(tail);
    Listed *listed = calloc(2 * (size_t)depth, sizeof *listed);
    if (!listed) return STATUS_NO_MEMORY;
    *tail = (Tail){.edge = edge, .listed = listed, .depth = depth};
    return STATUS_OK;
}

Status tail_unshare(Tail *tail) {
    const Listed *shared = tail->listed;
    if (!shared) return STATUS_OK;
    tail->listed = calloc(2 * (size_t)tail->depth, sizeof *shared);
    if (tail->listed) memcpy(tail->listed, shared, tail->count * sizeof *shared);
    return tail->listed ? STATUS_OK : STATUS_NO_MEMORY;
}

uint32_t tail_first_above(const Tail *tail, double value) {
    uint32_t first = 0;
    for (uint32_t end = tail->count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (tail->listed[middle].value > value)
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}

void tail_trim(Tail *tail) {
    ASSERT(tail_is_full(tail));
    double edge = tail_next_edge(tail);
    if (edge > tail->edge) tail->ties = 0;
    tail->edge = edge;
    for (uint32_t i = 0; i < tail->depth; i++) tail->ties += tail->listed[i].value == edge;
    tail->count = tail->depth;
    memcpy(tail->listed, tail->listed + tail->depth, tail->count * sizeof(Listed));
}

void tail_add(Tail *tail, double value, uint32_t slot) {
    tail->ties += value == tail->edge;
    if (!(value > tail->edge)) return;
    ASSERT(tail->count < 2 * tail->depth);
    uint32_t at = tail_first_above(tail, value);
    memmove(tail->listed + at + 1, tail->listed + at, (tail->count++ - at) * sizeof(Listed));
    tail->listed[at] = (Listed){value, slot};
}

static int compare_listed(const void *a, const void *b) {
    double left = ((const Listed *)a)->value;
    double right = ((const Listed *)b)->value;
    return (left > right) - (left < right);
}

void tail_sort(Tail *tail) {
    qsort(tail->listed, tail->count, sizeof(Listed), compare_listed);
}

void tail_gather(Tail *tail, double value, uint32_t slot) {
    tail->ties += value == tail->edge;
    if (!(value > tail->edge)) return;
    tail->listed[tail->count++] = (Listed){value, slot};
    if (!tail_is_full(tail)) return;
    tail_sort(tail);
    tail_trim(tail);
}

double tail_remove(Tail *tail, uint32_t slot, Interval value) {
    if (value.high < tail->edge) return NAN;
    for (uint32_t at = tail_first_above(tail, value.high); at-- && tail->listed[at].value >= value.low;) {
        Listed found = tail->listed[at];
        if (found.slot != slot) continue;
        memmove(tail->listed + at, tail->listed + at + 1, (--tail->count - at) * sizeof(Listed));
        return found.value;
    }
    /* It may have been one of them. */
    if (tail->ties) tail->ties--;
    return NAN;
}

Interval tail_ranked(const Tail *tail, uint32_t rank, Interval known) {
    if (rank >= tail->count && rank - tail->count >= tail->ties)
        return interval_within(known, (Interval){-INFINITY, tail->edge});
    double value = rank < tail->count ? tail->listed[tail->count - 1 - rank].value : tail->edge;
    return (Interval){value, value};
}
