/*
 * The k nearest of the rows offered so far. For a small k they are kept sorted. For a large k, rows pile up
 * unsorted beside a histogram of their distances, which gives a nearly exact k-th distance at a constant cost
 * for each row, and are sorted once at the end.
 *
 * Either way, `items` holds each of the k nearest, and `worst` never rises nor falls below the k-th distance.
 */
#ifndef AURAKNN_NEAREST_H
#define AURAKNN_NEAREST_H

#include "search/neighbor.h"

enum {
    MOST_KEPT_SORTED = 16, /* sorting after each offer costs more as k grows, and the histogram does not */
    HISTOGRAM_BARS = 256,  /* with a quarter in use, `worst` is within 2% of the k-th distance */
    MAX_OFFER = 2 * LEAF_ROWS
};

/* Counts of the items by distance, in equal bars from 0. */
typedef struct Histogram {
    uint32_t bars[HISTOGRAM_BARS];
    double bars_per_unit; /* 0 until there are k items */
    uint32_t top;         /* the bar with the k-th distance; later items beyond it are counted in it */
    size_t total;         /* of the bars up to the top one */
} Histogram;

typedef struct Nearest {
    const Kernel *kernel;
    Neighbor *items;
    size_t count, capacity;
    uint32_t k;
    double worst; /* no row beyond this can be among the k */
    Histogram histogram;
    SortRoom room;
} Nearest;

/* Starts again, for k >= 1 rows no farther than `radius`. */
void nearest_start(Nearest *nearest, const Kernel *kernel, uint32_t k, double radius);
/* At most MAX_OFFER rows, none offered before. `ids` is indexed by slot. */
Status nearest_offer(Nearest *nearest, const double *distances, const uint32_t *slots, uint32_t count,
                     const int64_t *ids);
/* Leaves at most k items, nearest first and equal distances by id. */
Status nearest_finish(Nearest *nearest);
void nearest_free(Nearest *nearest);

#endif
