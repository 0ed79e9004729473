#include "cmm/layout.h"

#include "base/assert.h"

#include <math.h>

void layout_arrange(Layout *layout) {
    uint32_t next = 0;
    for (uint32_t i = 0; i < layout->column_count; i++)
        if (!layout->columns[i].traits.vector) layout->columns[i].first = next++;
    layout->scalars = next;
    for (uint32_t i = 0; i < layout->column_count; i++) {
        if (!layout->columns[i].traits.vector) continue;
        /* A vector's true distance knows no scale and no category. */
        ASSERT(!layout->columns[i].traits.scaled && !layout->columns[i].traits.by_equality);
        layout->columns[i].first = next;
        next += layout->columns[i].width;
    }
    layout->attributes = next;
    layout->row_size = (layout_offset(layout, next) + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

void row_values(const Layout *layout, const void *row, double *values) {
    const float *elements = row_vector(layout, row, layout->scalars);
    for (uint32_t i = 0; i < layout->scalars; i++) values[i] = ((const double *)row)[i];
    values += layout->scalars;
    for (size_t i = 0; i < layout->attributes - layout->scalars; i++) values[i] = elements[i];
}

double row_inverse_norm(const Layout *layout, const void *row) {
    if (!layout->metric->unit_vectors || layout->scalars) return 1;
    const float *elements = row;
    double parts[4] = {0};
    size_t i = 0;
    for (; i + 4 <= layout->attributes; i += 4)
        for (size_t part = 0; part < 4; part++)
            parts[part] += (double)elements[i + part] * elements[i + part];
    for (; i < layout->attributes; i++) parts[0] += (double)elements[i] * elements[i];
    double squares = parts[0] + parts[1] + parts[2] + parts[3];
    return squares > 0 ? 1 / sqrt(squares) : 0;
}
