#include "cmm/layout.h"

#include "base/assert.h"
#include "cmm/place.h"

#include <math.h>
#include <stdlib.h>

typedef enum { RUN_SCALARS, RUN_PLACES, RUN_DOUBLES, RUN_FLOATS, RUN_COUNT } Run;

static Run run_of(Traits traits) {
    /* A vector's true distance knows no scale and no category. */
    ASSERT(!traits.vector || (!traits.scaled && !traits.by_equality));
    if (traits.vector) return traits.doubles ? RUN_DOUBLES : RUN_FLOATS;
    return traits.place ? RUN_PLACES : RUN_SCALARS;
}

void layout_arrange(Layout *layout) {
    uint32_t *ends[RUN_COUNT] = {&layout->scalars, &layout->ranked, &layout->doubles, &layout->attributes};
    uint32_t next = 0;
    for (Run run = 0; run < RUN_COUNT; run++) {
        for (Column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
            if (run_of(column->traits) != run) continue;
            ASSERT(column->traits.vector || column->width == (column->traits.place ? PLACE_AXES : 1));
            column->first = next;
            next += column->width;
        }
        *ends[run] = next;
    }
    layout->row_size = (layout_offset(layout, next) + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

/* Afterwards no sum of its squares, nor a product of two such sums, leaves the range of a double. */
static void temper_vector(double *elements, uint32_t count) {
    enum { GREATEST_SAFE_EXPONENT = 128 }; /* that of a float */
    double largest = 0;
    for (uint32_t i = 0; i < count; i++) largest = GREATER(fabs(elements[i]), largest);
    int exponent = largest > 0 ? ilogb(largest) : 0;
    for (uint32_t i = 0; abs(exponent) > GREATEST_SAFE_EXPONENT && i < count; i++)
        elements[i] = ldexp(elements[i], -exponent);
}

void row_complete(const Layout *layout, double *values) {
    for (uint32_t i = layout->scalars; i < layout->ranked; i += PLACE_AXES)
        place_from_degrees(values[i], values[i + 1], values + i);
    if (layout->metric->unit_vectors) temper_vector(values, layout->doubles);
}

void row_values(const Layout *layout, const void *row, double *values) {
    const float *elements = row_at(layout, row, layout->doubles);
    for (uint32_t i = 0; i < layout->doubles; i++) values[i] = ((const double *)row)[i];
    values += layout->doubles;
    for (size_t i = 0; i < layout->attributes - layout->doubles; i++) values[i] = elements[i];
}

static inline double squared_element(const void *row, size_t at, bool doubles) {
    double element = doubles ? ((const double *)row)[at] : ((const float *)row)[at];
    return element * element;
}

/* Four sums, so that none waits for its last addition. */
static inline double sum_of_squares(const void *row, size_t count, bool doubles) {
    double parts[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t part = 0; part < 4; part++) parts[part] += squared_element(row, i + part, doubles);
    for (; i < count; i++) parts[0] += squared_element(row, i, doubles);
    return parts[0] + parts[1] + parts[2] + parts[3];
}

double row_inverse_norm(const Layout *layout, const void *row) {
    if (!layout->metric->unit_vectors) return 1;
    double squares = layout->doubles ? sum_of_squares(row, layout->attributes, true)
                                     : sum_of_squares(row, layout->attributes, false);
    return squares > 0 ? 1 / sqrt(squares) : 0;
}
