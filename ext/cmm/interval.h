/* What is known of a number that has not been read. */
#ifndef AURAKNN_INTERVAL_H
#define AURAKNN_INTERVAL_H

#include "base/bits.h"

typedef struct Interval {
    double low, high;
} Interval;

/* A column's two ends are handled alike, by measuring outward: at the low end, values are negated. */
typedef enum { SIDE_LOW, SIDE_HIGH, SIDES } Side;

static inline double outward(Side side, double value) {
    return side == SIDE_HIGH ? value : -value;
}

static inline Interval interval_outward(Side side, Interval interval) {
    return side == SIDE_HIGH ? interval : (Interval){-interval.high, -interval.low};
}

static inline Interval interval_within(Interval interval, Interval limits) {
    return (Interval){CLAMP(interval.low, limits.low, limits.high),
                      CLAMP(interval.high, limits.low, limits.high)};
}

#endif
