#include "analysis/points.h"

#include "base/hash.h"
#include "cmm/cache.h"
#include "cmm/place.h"

#include <float.h>

/* Points are in id order and rows are not, so each row is asked of memory this many points early. */
enum { POINTS_AHEAD = 4 };

/* In a sum of squares this large, what underflow took from any term is below the sum's own rounding. */
static const double least_safe_squares = DBL_MIN / DBL_EPSILON;
/* Rounding leaves a row's own place nearer to the surface than this part of the radius. It must not move. */
static const double surface_tolerance = 8 * DBL_EPSILON;
/* Under l1 a gap adds a deviation at the mean and none far from it. A usual row pays about this part. */
static const double l1_share_of_deviation = 0.5;

void points_free(Points *points) {
    arena_free(&points->arena);
    arena_free(&points->coordinate_arena);
    free(points->slots);
    free(points->category_codes);
}

Status points_read(const Points *points, uint32_t point, double *values) {
    const Model *model = points->job->model;
    const Layout *layout = &model->layout;
    const Space *space = &points->space;
    const void *row = NULL;
    TRY(cache_read(model, points->job->source, points->slots[point], model->spare_row, &row));
    if (space->numeric == layout->attributes)
        row_values(layout, row, values);
    else
        for (uint32_t i = 0; i < space->dimensions; i++)
            values[i] = row_value(layout, row, points->attributes[i]);
    for (uint32_t i = space->numeric; i < space->dimensions; i++)
        if (!isnan(values[i])) values[i] = points->category_codes[category_serial(values[i])];
    if (!layout->metric->unit_vectors) return STATUS_OK;
    double inverse_norm = row_inverse_norm(layout, row);
    for (size_t i = 0; i < space->numeric; i++) values[i] *= inverse_norm;
    return STATUS_OK;
}

typedef struct PointLoop {
    const Points *points;
    PointVisitor *visit;
    void *context;
    uint32_t stride;
    double *values; /* for each worker */
} PointLoop;

/* Keeps two workers' values off one cache line. */
static size_t padded_dimensions(const Points *points) {
    return (size_t)points->space.dimensions + CACHE_LINE;
}

static Status visit_points(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const PointLoop *loop = context;
    const Points *points = loop->points;
    double *values = loop->values + worker * padded_dimensions(points);
    for (uint32_t step = begin; step < end; step++) {
        uint32_t point = step;
        /* A sample at even steps could miss every row of one kind. */
        if (loop->stride > 1)
            point =
                LESSER(step * loop->stride + hash_below(hash_word(step), loop->stride), points->count - 1);
        if (point + POINTS_AHEAD < points->count)
            __builtin_prefetch(cache_row(points->job->model, points->slots[point + POINTS_AHEAD]));
        TRY(points_read(points, point, values));
        TRY(loop->visit(loop->context, point, values));
    }
    return STATUS_OK;
}

static Status run_loop(PointLoop loop, Crew crew) {
    const Points *points = loop.points;
    ASSERT(crew.threads == 1 || cache_is_whole(points->job->model));
    crew.threads = LESSER(crew.threads, points->threads);
    loop.values = calloc(crew.threads * padded_dimensions(points), sizeof(double));
    if (!loop.values) return STATUS_NO_MEMORY;
    Status status =
        parallel_for(crew, divide_up(points->count, loop.stride),
                     grain_for((uint64_t)ROW_READ_COST * points->space.dimensions), visit_points, &loop);
    free(loop.values);
    return status;
}

Status points_each(const Points *points, Crew crew, PointVisitor *visit, void *context) {
    return run_loop((PointLoop){points, visit, context, 1, NULL}, crew);
}

Status points_sample(const Points *points, uint32_t stride, PointVisitor *visit, void *context) {
    return run_loop((PointLoop){points, visit, context, stride, NULL}, job_solo(points->job));
}

static inline double sum_squares(const Points *points, const double *a, const double *b, double unit) {
    double squares = 0;
    for (uint32_t i = 0; i < points->space.dimensions; i++) {
        double term = points_term(points, i, a[i], b[i]) / unit;
        if (!isnan(term)) squares += term * term;
    }
    return squares;
}

double points_length(const Points *points, const double *a, const double *b) {
    double squares = sum_squares(points, a, b, 1);
    if (squares >= least_safe_squares && squares < INFINITY) return sqrt(squares);
    double greatest = 0;
    for (uint32_t i = 0; i < points->space.dimensions; i++) {
        double term = points_term(points, i, a[i], b[i]);
        if (term > greatest) greatest = term;
    }
    double length = greatest > 0 ? greatest * sqrt(sum_squares(points, a, b, greatest)) : 0;
    /* A wild value over a tiny scale can pass any double. This also replaces the NaN that then comes. */
    return length < DBL_MAX ? length : DBL_MAX;
}

double points_length_by_arcs(const Points *points, const double *a, const double *b) {
    double length = points_length(points, a, b);
    double growth = 1; /* of its square */
    for (uint32_t i = points->first_place; length > 0 && i < points->end_of_places; i += PLACE_AXES) {
        if (isnan(a[i]) || isnan(b[i])) continue;
        double arc = points_term(points, i, place_arc(a + i, b + i), 0) / length;
        double chord = points_term(points, i, sqrt(place_squared_chord(a + i, b + i)), 0) / length;
        if (arc > chord) growth += arc * arc - chord * chord;
    }
    return length * sqrt(growth);
}

static void surface_place(double *point) {
    double height = sqrt(place_squared_chord(point, (double[PLACE_AXES]){0})) / EARTH_RADIUS_KM;
    if (height == 0)
        place_from_degrees(0, 0, point); /* all places are equally near */
    else if (fabs(height - 1) > surface_tolerance)
        for (uint32_t axis = 0; axis < PLACE_AXES; axis++) point[axis] /= height;
}

void points_surface(const Points *points, double *values) {
    for (uint32_t i = points->first_place; i < points->end_of_places; i += PLACE_AXES)
        surface_place(values + i);
}

bool points_is_zero_vector(const Points *points, const double *values) {
    bool zero = points_metric(points)->unit_vectors;
    for (uint32_t i = 0; zero && i < points->space.dimensions; i++) zero = values[i] == 0;
    return zero;
}

static inline double within_floats(double coordinate) {
    return fabs(coordinate) > GREATEST_COORDINATE ? copysign(GREATEST_COORDINATE, coordinate) : coordinate;
}

void points_place(const Points *points, double *values) {
    size_t numeric = points->space.numeric;
    for (size_t i = 0; i < numeric; i++) values[i] = (values[i] - points->origins[i]) * points->factors[i];
    for (size_t i = 0; points->clamped && i < numeric; i++) values[i] = within_floats(values[i]);
}

void points_surface_placed(const Points *points, double *placed) {
    for (uint32_t i = points->first_place; i < points->end_of_places; i += PLACE_AXES) {
        const double *origin = points->origins + i;
        double factor = points->factors[i];
        if (factor == 0) continue;
        double point[PLACE_AXES];
        for (uint32_t axis = 0; axis < PLACE_AXES; axis++)
            point[axis] = origin[axis] + placed[i + axis] / factor;
        surface_place(point);
        for (uint32_t axis = 0; axis < PLACE_AXES; axis++)
            placed[i + axis] = within_floats((point[axis] - origin[axis]) * factor);
    }
}

double points_fill_gaps(const Points *points, double *values) {
    const Model *model = points->job->model;
    const Space *space = &points->space;
    /* It lies 1 from every unit vector, and its distance of 1 is a squared length of 2. */
    if (points_is_zero_vector(points, values)) return 1;
    double surcharge = 0;
    for (uint32_t i = 0; model->has_gaps && i < space->numeric; i++) {
        if (!isnan(values[i])) continue;
        Typical typical = model->profiles[points->attributes[i]].typical;
        double deviation = within_floats(typical.deviation * points->factors[i]);
        values[i] = typical.mean;
        surcharge += space->squared ? deviation * deviation : l1_share_of_deviation * deviation;
    }
    /* No row has this category. */
    for (uint32_t i = space->numeric; i < space->dimensions; i++)
        if (isnan(values[i])) values[i] = 0;
    return surcharge;
}

void points_round(const Points *points, const double *placed, float *coordinates) {
    for (size_t i = 0; i < points->space.dimensions; i++) coordinates[i] = (float)placed[i];
}

static void take_coordinates(Arena *arena, void *owner) {
    Points *points = owner;
    points->coordinates = arena_take(arena, points->count, points->space.dimensions * sizeof(float));
}

Status points_allocate(Points *points) {
    return arena_create(&points->coordinate_arena, take_coordinates, points);
}

static Status keep_point(void *context, uint32_t point, double *values) {
    const Points *points = context;
    points_place(points, values);
    points_round(points, values, points_at(points, point));
    return STATUS_OK;
}

Status points_load(Points *points) {
    TRY(points_allocate(points));
    TRY(points_each(points, job_crew(points->job), keep_point, points));
    int gaps = 0;
    for (size_t i = 0; i < (size_t)points->count * points->space.dimensions; i++)
        gaps |= isnan(points->coordinates[i]);
    points->space.has_gaps = gaps;
    return STATUS_OK;
}
