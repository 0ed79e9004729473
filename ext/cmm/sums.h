/*
 * A cheap running sum and sum of squares, with a bound on their error. They carry rounding, and guesses at
 * values that have gone, so they depend on history. But the mean and deviation of a large column are rounded
 * coarsely, and the sums can nearly always show what the exact ones round to.
 */
#ifndef AURAKNN_SUMS_H
#define AURAKNN_SUMS_H

#include "cmm/interval.h"

#include <stdbool.h>

/* A mean and a population standard deviation. */
typedef struct Typical {
    double mean, deviation;
} Typical;

/* Of (value - origin) * per_unit, which keeps squares in range and loses little to cancellation. */
typedef struct Sums {
    double origin, per_unit;
    double sum, squares;
    double operations, removed_squares; /* these bound the rounding */
    double sum_doubt, squares_doubt;    /* and these the guesses */
} Sums;

static inline void sums_add(Sums *sums, double value) {
    double placed = (value - sums->origin) * sums->per_unit;
    sums->sum += placed;
    sums->squares += placed * placed;
    sums->operations++;
}

void sums_remove(Sums *sums, Interval value);

/* Fresh sums, of `count` values that differ and that have been measured exactly. */
Sums sums_of(Typical exact, uint32_t count);

/* The deviation to 7 bits, and the mean to the same last bit. Each moves by under 1% of the deviation. */
Typical typical_rounded(Typical exact);

/* Returns whether the sums of `count` values are sharp enough to give that. */
bool sums_decide(const Sums *sums, uint32_t count, Typical *rounded);

#endif
