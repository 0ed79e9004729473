#include "search/probe.h"

#include "cmm/audit.h"

#include <float.h>

/* The allowances for rounding. docs/exactness.md, "Allowances", derives each. */

/* A bound's own arithmetic errs by under 80 roundings of a float, each 2^-24. This is 512 of them. */
static const double bound_tolerance = 1 + 0x1p-15;
_Static_assert(MAX_AXES <= 64 && MAX_ATTRIBUTES <= 1 << 14, "the allowances count on these");
/* A query's coordinate and a near row's are each off by 2^-24 of the query's. This is twice their sum. */
static const double coordinate_tolerance = 0x1p-22;
/* Keeps a limit, even squared, far above what floats lose to underflow. */
static const double float_underflow = 1e-18;
/* Differences below this may vanish when squared as doubles. */
static const double underflow = 1e-150;
/* Above the rounding error of one minus a cosine, over MAX_ATTRIBUTES elements. */
static const double cosine_tolerance = 1e-11;

/* A limit that a float may not hold is above every bound anyway. */
static const double greatest_finite_limit = 1e38;
/* Equal vectors must be exactly 0 apart, and rounding may leave them just above it. */
static const double least_cosine_distance = 0x1p-46;
static const double opposite_cosine_distance = 2;

static void take_probe_arrays(Arena *arena, void *owner) {
    Probe *probe = owner;
    uint32_t attributes = probe->model->layout.attributes;
    TAKE(arena, probe->query, attributes);
    TAKE(arena, probe->values, attributes);
    TAKE(arena, probe->weights, attributes);
    TAKE(arena, probe->caps, attributes);
    TAKE(arena, probe->terms, attributes);
}

Status probe_create(Probe *probe, const Model *model, const Kernel *kernel) {
    *probe = (Probe){.model = model, .kernel = kernel};
    return arena_create(&probe->arena, take_probe_arrays, probe);
}

void probe_free(Probe *probe) {
    arena_free(&probe->arena);
}

/* Scales the query by a power of two, which changes no cosine, so that its squares stay in range. */
static double aim_cosine(Probe *probe) {
    uint32_t attributes = probe->model->layout.attributes;
    /* Bounds are between unit vectors, so they must not be weighted. */
    ASSERT(!probe->model->layout.scalars && probe->model->layout.columns[0].weight == 1);
    enum { LEAST_EXPONENT = -1000 }; /* keeps the factor finite */
    double largest = 0;
    for (uint32_t i = 0; i < attributes; i++) largest = GREATER(fabs(probe->values[i]), largest);
    double factor = largest > 0 ? ldexp(1, -GREATER(ilogb(largest), LEAST_EXPONENT)) : 1;
    double squares = 0;
    for (uint32_t i = 0; i < attributes; i++) {
        probe->values[i] *= factor;
        probe->caps[i] = INFINITY;
        squares += probe->values[i] * probe->values[i];
    }
    probe->query_squares = squares;
    return squares > 0 ? 1 / sqrt(squares) : 0;
}

/* The most that a near row's bound can rise if another parser read the values behind its codes. */
static double parsing_slack(const Probe *probe) {
    const Quantiser *quantiser = &probe->model->quantiser;
    double slack = 0;
    for (uint32_t i = 0; i < probe->model->layout.scalars; i++) {
        if (quantiser->categorical[i]) continue;
        double ulp = GREATER(fabs(probe->values[i]), DBL_MIN) * DBL_EPSILON;
        /* One more covers the rounding of this product. */
        double rise = (PARSING_ULPS + 1) * ulp * quantiser->per_unit[i] * probe->terms[i].gain;
        /* The cap keeps a constant column of huge values from spoiling all bounds. It also replaces NaN. */
        slack += LESSER(rise, probe->terms[i].cap);
    }
    return slack;
}

void probe_aim(Probe *probe) {
    const Model *model = probe->model;
    ASSERT(!model->unsettled);
    const Quantiser *quantiser = &model->quantiser;
    uint32_t attributes = model->layout.attributes;
    uint32_t present = 0;
    for (uint32_t i = 0; i < attributes; i++) {
        bool given = !isnan(probe->query[i]);
        double value = given ? probe->query[i] : 0;
        double weight = given ? model->weights[i] : 0;
        double farthest = GREATER(value - model->extents[i].low, model->extents[i].high - value);
        present += given;
        probe->values[i] = value;
        probe->weights[i] = weight;
        /* What a gap costs, and no less than any value does: docs/exactness.md, "Gaps". */
        probe->caps[i] =
            weight == 0 || quantiser->categorical[i] ? weight : weight * farthest / model->scales[i];
    }
    probe->present = present;

    double inverse_norm = model->layout.metric->unit_vectors ? aim_cosine(probe) : 1;
    double from_origin = 0;
    for (uint32_t i = 0; i < attributes; i++) {
        Term term = {.at = quantiser_coordinate(quantiser, i, probe->values[i] * inverse_norm),
                     .gain = probe->weights[i] > 0 ? model->gains[i] : 0,
                     .cap = (float)LESSER(probe->caps[i] * model->bound_scale, MAX_COORDINATE)};
        probe->terms[i] = term;
        from_origin += quantiser->categorical[i] ? 0 : fabsf(term.at * term.gain);
    }
    probe->slack = from_origin * coordinate_tolerance + float_underflow;
    if (model->unaudited) probe->slack += parsing_slack(probe);
    for (uint32_t axis = 0; axis < model->boxes.axis_count; axis++)
        probe->axis_terms[axis] = probe->terms[model->boxes.axes[axis]];
}

void probe_aim_at_row(Probe *probe, const void *row) {
    row_values(&probe->model->layout, row, probe->query);
    probe_aim(probe);
}

float probe_bound_limit(const Probe *probe, double distance) {
    const Metric *metric = probe->model->layout.metric;
    if (metric->unit_vectors) {
        /* Bounds are Euclidean, between unit vectors. They say nothing of missing vectors. */
        if (distance >= opposite_cosine_distance) return INFINITY;
        distance = metric->length_of(distance + cosine_tolerance);
    }
    double limit = ((distance + underflow + probe->model->lost_to_underflow) * probe->model->bound_scale +
                    probe->slack) *
                   bound_tolerance;
    if (metric->euclidean) limit *= limit;
    return limit < greatest_finite_limit ? (float)limit : INFINITY;
}

static Measure measure_from(const Probe *probe, uint32_t attribute) {
    return (Measure){probe->values + attribute, probe->weights + attribute, probe->model->scales + attribute,
                     probe->caps + attribute, probe->model->layout.metric->root_of_sum};
}

static double cosine_distance(const Probe *probe, const float *vector) {
    if (isnan(vector[0])) return opposite_cosine_distance;
    double products[2];
    probe->kernel->multiply_vector(probe->values, vector, probe->model->layout.attributes, products);
    double lengths = sqrt(products[1] * probe->query_squares);
    double distance = lengths > 0 ? 1 - products[0] / lengths : 1;
    return distance < least_cosine_distance ? 0 : LESSER(distance, opposite_cosine_distance);
}

static double vector_sum(const Probe *probe, const Column *column, const void *row, double limit) {
    const float *vector = row_vector(&probe->model->layout, row, column->first);
    if (probe->model->layout.metric->unit_vectors) return cosine_distance(probe, vector);
    Measure measure = measure_from(probe, column->first);
    if (!isnan(vector[0])) return probe->kernel->sum_vector(&measure, vector, column->width, limit);
    double sum = 0;
    for (uint32_t i = 0; i < column->width; i++)
        sum += measure.squared ? measure.cap[i] * measure.cap[i] : measure.cap[i];
    return sum;
}

void probe_distances(const Probe *probe, const void **rows, uint32_t count, double limit, double *distances) {
    const Layout *layout = &probe->model->layout;
    Measure measure = measure_from(probe, 0);
    for (uint32_t i = count; i % ROW_BATCH; i++) rows[i] = rows[0];
    probe->kernel->sum_scalars(&measure, layout->scalars, rows, count, distances);

    /* A sum above this has a root above the limit, however either is rounded. */
    double sum_limit = measure.squared ? limit * limit * bound_tolerance + underflow * underflow : limit;
    for (uint32_t c = 0; c < layout->column_count && layout->attributes > layout->scalars; c++)
        for (uint32_t i = 0; i < count && layout->columns[c].traits.vector; i++)
            distances[i] += vector_sum(probe, layout->columns + c, rows[i], sum_limit);
    if (measure.squared)
        for (size_t i = 0; i < count; i++) distances[i] = sqrt(distances[i]);
}

double probe_column_term(const Probe *probe, const Column *column, const void *row) {
    Measure measure = measure_from(probe, column->first);
    if (column->traits.vector) {
        double sum = vector_sum(probe, column, row, INFINITY);
        return measure.squared ? sqrt(sum) : sum;
    }
    const void *rows[ROW_BATCH];
    double terms[ROW_BATCH];
    for (size_t i = 0; i < ROW_BATCH; i++) rows[i] = (const double *)row + column->first;
    measure.squared = false;
    probe->kernel->sum_scalars(&measure, 1, rows, 1, terms);
    return terms[0];
}
