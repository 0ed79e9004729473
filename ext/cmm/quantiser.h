/*
 * From values to the CMM's rows. A value first becomes a coordinate: a float measured from the attribute's
 * median, so that large offsets and extreme magnitudes keep their precision. Coordinates fall into
 * equal-count bins. The stored code is the bin, or a run of neighbouring bins where there are more than a
 * kernel can look up.
 */
#ifndef AURAKNN_QUANTISER_H
#define AURAKNN_QUANTISER_H

#include "base/bits.h"
#include "base/memory.h"
#include "cmm/layout.h"
#include "kernel/kernel.h"

#include <math.h>

/*
 * A missing value's coordinate is infinity. All others are clamped to this, which only shortens distances,
 * and keeps a sum of squared differences within a float's range.
 */
#define MAX_COORDINATE 1e15

typedef struct Quantiser {
    uint32_t bins;
    double *origin, *per_unit; /* coordinate = (value - origin) * per_unit */
    bool *categorical;
    uint32_t *bin_count;
    float *cuts;     /* [attribute][bins]: each bin's greatest coordinate; the last is open-ended */
    float *ceilings; /* [attribute][MAX_CODES]: the same for codes, padded with infinity */
    float *ranges;   /* [attribute][2][MAX_CODES]: the least and greatest coordinate seen under each code */
    uint32_t code_span; /* one more than the greatest code in use */
} Quantiser;

void quantiser_take(Quantiser *quantiser, const Layout *layout, Arena *arena);

/* Chooses origins, units and bins from a sample of rows. */
Status quantiser_train(Quantiser *quantiser, const Layout *layout, const void *const *sample, uint32_t count,
                       Crew crew);

/* Derives an attribute's codes from its bins, with every range empty. */
void quantiser_reset_codes(Quantiser *quantiser, uint32_t attribute);

static inline float quantiser_coordinate(const Quantiser *quantiser, uint32_t attribute, double value) {
    double placed = (value - quantiser->origin[attribute]) * quantiser->per_unit[attribute];
    if (isnan(placed)) return INFINITY;
    if (quantiser->categorical[attribute]) return (float)(int32_t)placed;
    return (float)CLAMP(placed, -MAX_COORDINATE, MAX_COORDINATE);
}

void quantiser_place_row(const Quantiser *quantiser, const Layout *layout, const void *row,
                         float *coordinates);

/* The code after an attribute's last bin. */
static inline uint32_t quantiser_missing_code(const Quantiser *quantiser, uint32_t attribute) {
    return LESSER(quantiser->bin_count[attribute], MAX_CODES - 1U);
}

static inline uint32_t quantiser_bin_code(const Quantiser *quantiser, uint32_t attribute, uint32_t bin) {
    return bin * quantiser_missing_code(quantiser, attribute) / quantiser->bin_count[attribute];
}

static inline float *quantiser_ranges(const Quantiser *quantiser, uint32_t attribute) {
    return quantiser->ranges + (size_t)attribute * 2 * MAX_CODES;
}

uint32_t quantiser_bin(const Quantiser *quantiser, uint32_t attribute, float coordinate);

/* Writes a row's codes, LEAF_ROWS apart, and widens their ranges to hold it. */
void quantiser_encode(Quantiser *quantiser, uint32_t attributes, const float *coordinates, uint8_t *codes);

/* Whether an attribute's codes rise with its values: each range lies above the ceiling of the code before. */
bool quantiser_is_ordered(const Quantiser *quantiser, uint32_t attribute);

/* Whether a code stands for some coordinate from `low` to `high`. */
static inline bool quantiser_covers(const Quantiser *quantiser, uint32_t attribute, uint32_t code, float low,
                                    float high) {
    if (low == INFINITY) return code == quantiser_missing_code(quantiser, attribute);
    const float *range = quantiser_ranges(quantiser, attribute) + code;
    return high >= range[0] && low <= range[MAX_CODES];
}

/* Whether those codes still describe those coordinates. */
bool quantiser_describes(const Quantiser *quantiser, uint32_t attributes, const float *coordinates,
                         const uint8_t *codes);

#endif
