#include "search/probe.h"

#include "cmm/audit.h"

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
    TAKE(arena, probe->gaps, attributes);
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
    ASSERT(!probe->model->layout.ranked && probe->model->layout.columns[0].weight == 1);
    enum { LEAST_EXPONENT = -1000 }; /* keeps the factor finite */
    double largest = 0;
    for (uint32_t i = 0; i < attributes; i++) largest = GREATER(fabs(probe->values[i]), largest);
    double factor = largest > 0 ? ldexp(1, -GREATER(ilogb(largest), LEAST_EXPONENT)) : 1;
    double squares = 0;
    for (uint32_t i = 0; i < attributes; i++) {
        probe->values[i] *= factor;
        squares += probe->values[i] * probe->values[i];
    }
    probe->query_squares = squares;
    return squares > 0 ? 1 / sqrt(squares) : 0;
}

/* The most by which a near row's bound can rise if its codes were made from values parsed otherwise. */
static double parsing_slack(const Probe *probe, double inverse_norm) {
    const double rounding_margin = 1.25; /* one more ulp, for the product below even where it is subnormal */
    const Model *model = probe->model;
    double slack = 0;
    for (uint32_t i = 0; i < model->layout.doubles; i++) {
        if (model->quantiser.categorical[i]) continue;
        double drift = rounding_margin * parsing_drift(&model->layout, i, probe->values[i] * inverse_norm);
        double rise = drift * model->quantiser.per_unit[i] * probe->terms[i].gain;
        /* The cap keeps a constant column of huge values from spoiling all bounds. It also replaces NaN. */
        slack += LESSER(rise, probe->terms[i].cap);
    }
    return slack;
}

/* As hypot, which libraries round differently. */
static double root_of_squares(double a, double b) {
    double greater = GREATER(a, b);
    double ratio = a == b ? 1 : LESSER(a, b) / greater;
    return greater * sqrt(1 + ratio * ratio);
}

/* A gap costs the root mean square of the terms that the column's tame values would have. */
static void aim_gaps(Probe *probe) {
    const Model *model = probe->model;
    const Layout *layout = &model->layout;
    for (const Column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
        if (column->traits.by_equality || !model_column_has_gaps(model, column)) continue;
        for (uint32_t i = column->first; i < column->first + column->width; i++) {
            Typical typical = model->profiles[i].typical;
            double apart = root_of_squares(fabs(probe->values[i] - typical.mean), typical.deviation);
            probe->gaps[i] = probe->weights[i] * apart / model->scales[i];
            double bound = probe->gaps[i] * model->bound_scale * layout_bound_share(layout, i);
            probe->terms[i].gap = (float)LESSER(bound, probe->terms[i].cap);
        }
    }
}

/* In a bound, what no value in the attribute can cost more than. */
static float bound_cap(const Probe *probe, uint32_t attribute) {
    const Model *model = probe->model;
    const Extent *extent = model->extents + attribute;
    double value = probe->values[attribute];
    double cap = probe->weights[attribute];
    if (cap > 0 && !model->quantiser.categorical[attribute])
        cap = model->layout.metric->unit_vectors
                  ? INFINITY
                  : cap * GREATER(value - extent->low, extent->high - value) / model->scales[attribute];
    return (float)LESSER(cap * model->bound_scale, MAX_COORDINATE);
}

void probe_aim(Probe *probe) {
    const Model *model = probe->model;
    ASSERT(!model->unsettled);
    const Quantiser *quantiser = &model->quantiser;
    uint32_t attributes = model->layout.attributes;
    uint32_t present = 0;
    for (uint32_t i = 0; i < attributes; i++) {
        bool given = !isnan(probe->query[i]);
        double weight = given ? model->weights[i] : 0;
        present += weight > 0;
        probe->values[i] = given ? probe->query[i] : 0;
        probe->weights[i] = weight;
        probe->caps[i] = quantiser->categorical[i] || weight == 0 ? weight : INFINITY;
        probe->gaps[i] = quantiser->categorical[i] ? weight : 0;
    }
    probe->present = present;

    double inverse_norm = model->layout.metric->unit_vectors ? aim_cosine(probe) : 1;
    double from_origin = 0;
    for (uint32_t i = 0; i < attributes; i++) {
        Term term = {.at = quantiser_coordinate(quantiser, i, probe->values[i] * inverse_norm),
                     .gain = probe->weights[i] > 0 ? model->gains[i] : 0,
                     .cap = bound_cap(probe, i)};
        term.gap = term.cap;
        probe->terms[i] = term;
        from_origin += quantiser->categorical[i] ? 0 : fabsf(term.at * term.gain);
    }
    if (model->has_gaps) aim_gaps(probe);
    probe->slack = from_origin * coordinate_tolerance + float_underflow;
    if (model->unaudited) probe->slack += parsing_slack(probe, inverse_norm);
    for (uint32_t axis = 0; axis < model->boxes.axis_count; axis++)
        probe->axis_terms[axis] = probe->terms[model->boxes.axes[axis]];
}

void probe_aim_at_row(Probe *probe, const void *row) {
    row_values(&probe->model->layout, row, probe->query);
    probe_aim(probe);
}

float probe_bound_limit(const Probe *probe, double distance) {
    const Metric *metric = probe->model->layout.metric;
    /* Bounds are then Euclidean, between unit vectors. */
    if (metric->unit_vectors) distance = metric->length_of(GREATER(distance, 0) + cosine_tolerance);
    double limit = ((distance + underflow + probe->model->lost_to_underflow) * probe->model->bound_scale +
                    probe->slack) *
                   bound_tolerance;
    if (metric->euclidean) limit *= limit;
    return limit < greatest_finite_limit ? (float)limit : INFINITY;
}

static Measure measure_from(const Probe *probe, uint32_t attribute) {
    return (Measure){
        probe->values + attribute, probe->weights + attribute, probe->model->scales + attribute,
        probe->caps + attribute,   probe->gaps + attribute,    probe->model->layout.metric->root_of_sum,
        probe->model->has_gaps};
}

static double sum_gaps(const Probe *probe, const Column *column, bool squared) {
    double sum = 0;
    for (const double *gap = probe->gaps + column->first; gap < probe->gaps + column->first + column->width;
         gap++)
        sum += squared ? *gap * *gap : *gap;
    return sum;
}

static double cosine_distance(const Probe *probe, Elements vector) {
    double products[2];
    probe->kernel->multiply_vector(probe->values, vector, products);
    double lengths = sqrt(products[1] * probe->query_squares);
    double distance = lengths > 0 ? 1 - products[0] / lengths : 1;
    return distance < least_cosine_distance ? 0 : LESSER(distance, opposite_cosine_distance);
}

static double vector_sum(const Probe *probe, const Column *column, const void *row, double limit) {
    const Layout *layout = &probe->model->layout;
    Elements vector = {row_at(layout, row, column->first), column->width, column->traits.doubles};
    if (layout->metric->unit_vectors) return cosine_distance(probe, vector);
    Measure measure = measure_from(probe, column->first);
    return isnan(row_value(layout, row, column->first)) ? sum_gaps(probe, column, measure.squared)
                                                        : probe->kernel->sum_vector(&measure, vector, limit);
}

static double place_term(const Probe *probe, const Column *column, const void *row) {
    uint32_t first = column->first;
    const double *point = (const double *)row + first;
    if (probe->weights[first] == 0) return 0;
    if (isnan(*point)) {
        const double *gaps = probe->gaps + first;
        return root_of_squares(root_of_squares(gaps[0], gaps[1]), gaps[2]);
    }
    return probe->weights[first] * place_arc(probe->values + first, point) / probe->model->scales[first];
}

void probe_distances(const Probe *probe, const void **rows, uint32_t count, double limit, double *distances) {
    const Layout *layout = &probe->model->layout;
    Measure measure = measure_from(probe, 0);
    for (uint32_t i = count; i % ROW_BATCH; i++) rows[i] = rows[0];
    probe->kernel->sum_scalars(&measure, layout->scalars, rows, count, distances);

    /* A sum above this has a root above the limit, however either is rounded. */
    double sum_limit = measure.squared ? limit * limit * bound_tolerance + underflow * underflow : limit;
    for (uint32_t c = 0; c < layout->column_count && layout->attributes > layout->scalars; c++) {
        const Column *column = layout->columns + c;
        for (uint32_t i = 0; i < count && column->traits.vector; i++)
            distances[i] += vector_sum(probe, column, rows[i], sum_limit);
        for (uint32_t i = 0; i < count && column->traits.place; i++) {
            double term = place_term(probe, column, rows[i]);
            distances[i] += measure.squared ? term * term : term;
        }
    }
    if (measure.squared)
        for (size_t i = 0; i < count; i++) distances[i] = sqrt(distances[i]);
}

double probe_column_term(const Probe *probe, const Column *column, const void *row) {
    Measure measure = measure_from(probe, column->first);
    if (column->traits.place) return place_term(probe, column, row);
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
