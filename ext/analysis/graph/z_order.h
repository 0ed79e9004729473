/* Orders points along a Z curve, differently each time. */
#ifndef AURAKNN_Z_ORDER_H
#define AURAKNN_Z_ORDER_H

#include "analysis/points.h"

typedef struct ZOrder {
    const Points *points;
    Arena arena;
    uint64_t random;

    /* Points are summed once into a few dimensions, and those again into at most 32 for each curve. */
    uint32_t sum_count, curve_dimensions;
    uint32_t *sum_groups;
    float *sum_signs, *sums;
    float greatest_sum; /* 0 until the first curve */

    uint32_t *cells;         /* [point][curve_dimensions] */
    uint64_t *order, *spare; /* packed words whose indexes are points */
} ZOrder;

/* `curve` needs freeing whether or not this succeeds. Then every point must be passed to `z_order_take`. */
Status z_order_create(ZOrder *curve, const Points *points);
void z_order_take(const ZOrder *curve, uint32_t point, const double *coordinates);
void z_order_free(ZOrder *curve);

/* Sorts `order` along a new curve. Runs no longer than `window` may be left unsorted. */
Status z_order_shuffle(ZOrder *curve, uint32_t window);

#endif
