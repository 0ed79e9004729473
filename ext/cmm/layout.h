/*
 * What is indexed, and how one row's values lie in memory: a double for each numeric or categorical column,
 * then the floats of each vector column. Attributes are numbered in that order. NaN means missing.
 */
#ifndef AURAKNN_LAYOUT_H
#define AURAKNN_LAYOUT_H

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

typedef enum { NORMALIZE_RANGE, NORMALIZE_ZSCORE, NORMALIZE_NONE } Normalize;

/* All that the core knows of a column's kind. The kinds themselves are in source/kinds.c. */
typedef struct Traits {
    bool scaled;      /* differences are divided by the column's scale */
    bool by_equality; /* a value is a category's number, and any difference counts as 1 */
    bool vector;      /* `width` floats, present or missing together */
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
    uint32_t scalars, attributes;
    size_t row_size;
} Layout;

/* Numbers the attributes, given each column's kind and width. */
void layout_arrange(Layout *layout);

/* Where a vector's attribute lies in a row. */
static inline size_t layout_offset(const Layout *layout, uint32_t attribute) {
    return layout->scalars * sizeof(double) + (attribute - layout->scalars) * sizeof(float);
}

static inline const float *row_vector(const Layout *layout, const void *row, uint32_t attribute) {
    return (const float *)((const uint8_t *)row + layout_offset(layout, attribute));
}

static inline double row_value(const Layout *layout, const void *row, uint32_t attribute) {
    return attribute < layout->scalars ? ((const double *)row)[attribute]
                                       : *row_vector(layout, row, attribute);
}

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
