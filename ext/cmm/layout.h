/*
 * What is indexed, and how one row's values lie in memory: a double for each numeric or categorical column,
 * three for each place, the vectors of doubles, and then those of floats. Attributes are numbered in that
 * order. NaN means missing, and a column's attributes are present or missing together.
 */
#ifndef AURAKNN_LAYOUT_H
#define AURAKNN_LAYOUT_H

#include "base/bits.h"
#include "base/parallel.h"
#include "base/status.h"
#include "cmm/metric.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Slots must fit in 32 bits with room to spare, and docs/exactness.md relies on the limit of attributes. */
enum { MAX_ATTRIBUTES = 16384, MAX_ROWS = INT32_MAX, MIN_BINS = 2, MAX_BINS = 1024 };

/* Unweighted, no sum of squared differences of such values overflows. */
#define MAX_MAGNITUDE 1e150

/*
 * A category's value is hash * CATEGORY_SERIALS + serial. Its 24-bit hash is the same in every process and
 * picks its bin; the serial, from this process's dictionary, keeps equality exact.
 */
enum { CATEGORY_SERIALS = 1 << 29 };

static inline size_t category_serial(double category) {
    return (size_t)((uint64_t)category % CATEGORY_SERIALS);
}

typedef enum { NORMALIZE_ROBUST, NORMALIZE_RANGE, NORMALIZE_ZSCORE, NORMALIZE_NONE } Normalize;

/* All that the core knows of a column's kind. The kinds themselves are in source/kinds.c. */
typedef struct Traits {
    bool scaled;      /* differences are divided by the column's scale */
    bool by_equality; /* a value is a category's number, and any difference counts as 1 */
    bool place;       /* a point on the globe: see place.h */
    bool vector;      /* `width` elements */
    bool doubles;     /* a vector's elements are doubles, and not floats */
} Traits;

typedef struct Column {
    Traits traits;
    uint32_t first, width; /* its attributes */
    double weight;
} Column;

typedef struct Layout {
    const Metric *metric;
    Normalize normalize;
    uint32_t bins;
    uint32_t column_count;
    Column *columns;
    /* Where each run of attributes ends: numbers and categories, places, vectors of doubles, all. */
    uint32_t scalars, ranked, doubles, attributes;
    size_t row_size;
} Layout;

/* Numbers the attributes, given each column's kind and width. */
void layout_arrange(Layout *layout);

static inline bool layout_is_place(const Layout *layout, uint32_t attribute) {
    return attribute >= layout->scalars && attribute < layout->ranked;
}

/*
 * The part of an attribute's own term that a bound may count. It is all of it, but that under l1 the sum
 * along a place's three axes can be the root of 3 times its chord.
 */
static inline double layout_bound_share(const Layout *layout, uint32_t attribute) {
    const double under_root_of_a_third = 0.577;
    return layout_is_place(layout, attribute) && !layout->metric->euclidean ? under_root_of_a_third : 1;
}

static inline size_t layout_offset(const Layout *layout, uint32_t attribute) {
    uint32_t doubles = LESSER(attribute, layout->doubles);
    return doubles * sizeof(double) + (attribute - doubles) * sizeof(float);
}

static inline const void *row_at(const Layout *layout, const void *row, uint32_t attribute) {
    return (const uint8_t *)row + layout_offset(layout, attribute);
}

static inline double row_value(const Layout *layout, const void *row, uint32_t attribute) {
    return attribute < layout->doubles ? ((const double *)row)[attribute]
                                       : *(const float *)row_at(layout, row, attribute);
}

/*
 * Completes a row or a query whose cells have been read. A place's first two values, its latitude and
 * longitude, become its point. Under cosine, a vector of extreme magnitude is scaled by a power of two.
 */
void row_complete(const Layout *layout, double *values);

void row_values(const Layout *layout, const void *row, double *values);

/* What makes a row's vector a unit vector under cosine (0 for a zero vector), and otherwise 1. */
double row_inverse_norm(const Layout *layout, const void *row);

typedef Status RowVisitor(void *context, int64_t id, const void *row);

/* The table behind an index. */
typedef struct RowSource {
    Poller poller;
    Status (*count)(struct RowSource *source, uint32_t *rows);
    Status (*scan)(struct RowSource *source, RowVisitor *visit, void *context);
    Status (*fetch)(struct RowSource *source, int64_t id, void *row);
} RowSource;

#endif
