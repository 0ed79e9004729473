/* The k nearest of the rows offered so far. */
#ifndef AURAKNN_NEAREST_H
#define AURAKNN_NEAREST_H

#include "base/status.h"
#include "kernel/kernel.h"

typedef struct Neighbor {
    double distance;
    int64_t id;
    uint32_t slot;
} Neighbor;

static inline bool neighbor_before(const Neighbor *a, const Neighbor *b) {
    return a->distance < b->distance || (a->distance == b->distance && a->id < b->id);
}

/*
 * A few are kept sorted. Many are piled up unsorted beside a histogram of their distances, which gives a
 * nearly exact k-th distance at a constant cost for each offer.
 */
enum { MOST_KEPT_SORTED = 16, HISTOGRAM_BARS = 256, MAX_OFFER = 128 };

typedef struct Nearest {
    const Kernel *kernel;
    Neighbor *items;
    size_t count, capacity;
    uint32_t k;
    double worst; /* no row beyond this can be among the k */

    uint32_t histogram[HISTOGRAM_BARS];
    double bars_a_unit; /* 0 until there are k */
    uint32_t top_bar;
    size_t counted; /* in the bars up to the top one */

    Neighbor *spare;
    uint32_t *buckets;
    size_t spare_capacity, bucket_capacity;
} Nearest;

/* Starts again, for k >= 1 rows no farther than `radius`. */
void nearest_start(Nearest *nearest, const Kernel *kernel, uint32_t k, double radius);
/* At most MAX_OFFER rows. */
Status nearest_offer(Nearest *nearest, const double *distances, const uint32_t *slots, uint32_t count,
                     const int64_t *ids);
/* Leaves at most k items, nearest first and equal distances by id. */
Status nearest_finish(Nearest *nearest);
void nearest_free(Nearest *nearest);

#endif
