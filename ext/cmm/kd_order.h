/* Puts rows in kd-tree order: split near the median of the widest axis, and again in each part. */
#ifndef AURAKNN_KD_ORDER_H
#define AURAKNN_KD_ORDER_H

#include "base/parallel.h"

#include <stdbool.h>
#include <stddef.h>

/* One attribute of the rows being ordered. */
typedef struct Axis {
    const float *coordinates;
    double gain; /* the distance that one unit of coordinate stands for */
    bool categorical;
} Axis;

/* The distance by which rows typically differ along an axis. `rows` are packed words. */
double axis_spread(const Axis *axis, const uint64_t *rows, uint32_t count);

/* Fills `order` with packed words whose indexes are the rows. Splits fall between leaves and nodes. */
Status kd_order(const Axis *axes, uint32_t axis_count, uint64_t *order, uint32_t count, Crew crew);

#endif
