#include "analysis/points.h"

#include "base/hash.h"
#include "base/sort.h"
#include "cmm/cache.h"

enum { SAMPLE_POINTS = 1024 };

/* The widest dimension's extent: large, so that far finer ones still have squares that a float can hold. */
static const double widest_extent = 1e12;

static void take_point_arrays(Arena *arena, void *owner) {
    Points *points = owner;
    uint32_t attributes = points->job->model->layout.attributes;
    TAKE(arena, points->attributes, attributes);
    TAKE(arena, points->origins, attributes);
    TAKE(arena, points->factors, attributes);
    TAKE(arena, points->lows, attributes);
    TAKE(arena, points->highs, attributes);
    TAKE(arena, points->penalties, attributes);
}

void points_free(Points *points) {
    arena_free(&points->arena);
    arena_free(&points->value_arena);
    free(points->slots);
    free(points->category_codes);
}

static void place_row(const Points *points, const void *row, double *coordinates) {
    const Layout *layout = &points->job->model->layout;
    const Space *space = &points->space;
    double inverse_norm = row_inverse_norm(layout, row);
    /* A zero vector is no nearer to the unit vectors than they are to one another, so it counts as a gap. */
    if (points->fill_gaps && inverse_norm == 0) inverse_norm = NAN;
    if (space->numeric == layout->attributes)
        row_values(layout, row, coordinates);
    else
        for (uint32_t i = 0; i < space->dimensions; i++)
            coordinates[i] = row_value(layout, row, points->attributes[i]);
    for (size_t i = 0; i < space->numeric; i++)
        coordinates[i] = (coordinates[i] * inverse_norm - points->origins[i]) * points->factors[i];
    for (uint32_t i = space->numeric; i < space->dimensions; i++)
        if (!isnan(coordinates[i])) coordinates[i] = points->category_codes[category_serial(coordinates[i])];
    for (uint32_t i = 0; points->fill_gaps && i < space->dimensions; i++)
        if (isnan(coordinates[i]))
            coordinates[i] = i < space->numeric ? 1.5 * points->highs[i] - 0.5 * points->lows[i] : 0;
}

typedef struct Tour {
    const Points *points;
    PointVisitor *visit;
    void *context;
    uint32_t stride;
    double *coordinates; /* for each worker */
} Tour;

static size_t padded_dimensions(const Points *points) {
    return (size_t)points->space.dimensions + CACHE_LINE;
}

static Status tour_points(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const Tour *tour = context;
    const Points *points = tour->points;
    const Job *job = points->job;
    double *coordinates = tour->coordinates + worker * padded_dimensions(points);
    for (uint32_t step = begin; step < end; step++) {
        /* A sample at even steps could miss every row of one kind. */
        uint32_t point =
            LESSER(step * tour->stride + hash_below(hash_word(step), tour->stride), points->count - 1);
        const void *row = NULL;
        if (point + 4 < points->count) __builtin_prefetch(cache_row(job->model, points->slots[point + 4]));
        TRY(cache_read(job->model, job->source, points->slots[point], job->model->spare_row, &row));
        place_row(points, row, coordinates);
        TRY(tour->visit(tour->context, point, coordinates));
    }
    return STATUS_OK;
}

static Status tour_with_stride(const Points *points, Crew crew, uint32_t stride, PointVisitor *visit,
                               void *context) {
    Tour tour = {points, visit, context, stride,
                 calloc(crew.threads * padded_dimensions(points), sizeof(double))};
    if (!tour.coordinates) return STATUS_NO_MEMORY;
    Status status = parallel_for(crew, divide_up(points->count, stride),
                                 grain_for(8 * (uint64_t)points->space.dimensions), tour_points, &tour);
    free(tour.coordinates);
    return status;
}

Status points_each(const Points *points, Crew crew, PointVisitor *visit, void *context) {
    return tour_with_stride(points, crew, 1, visit, context);
}

static void choose_dimensions(Points *points) {
    const Model *model = points->job->model;
    bool cosine = model->layout.metric->unit_vectors;
    Space *space = &points->space;
    *space = (Space){.penalties = points->penalties, .squared = model->layout.metric->euclidean};
    double widest = 0;
    for (int categorical = 0; categorical <= 1; categorical++) {
        space->numeric = space->dimensions;
        for (uint32_t i = 0; i < model->layout.attributes; i++) {
            if (model->quantiser.categorical[i] != categorical || model->weights[i] == 0) continue;
            double range = categorical ? 1 : model->extents[i].high - model->extents[i].low;
            widest = GREATER(model->weights[i] * (range / model->scales[i]), widest);
            points->attributes[space->dimensions++] = i;
        }
    }
    points->unit = cosine ? 1 : CLAMP(widest, 1e-150, 1e300) / widest_extent;
    for (uint32_t i = 0; i < space->dimensions; i++) {
        double weight = model->weights[points->attributes[i]] / points->unit;
        points->origins[i] = 0;
        points->factors[i] = 1;
        points->penalties[i] = i < space->numeric ? 0 : (float)(space->squared ? weight * weight : weight);
        points->lows[i] = INFINITY;
        points->highs[i] = -INFINITY;
    }
}

static Status number_categories(Points *points) {
    const Job *job = points->job;
    for (uint32_t point = 0; point < points->count && points->space.numeric < points->space.dimensions;
         point++) {
        const void *row = NULL;
        TRY(cache_read(job->model, job->source, points->slots[point], job->model->spare_row, &row));
        for (uint32_t i = points->space.numeric; i < points->space.dimensions; i++) {
            double category = ((const double *)row)[points->attributes[i]];
            if (isnan(category)) continue;
            size_t known = points->category_capacity;
            TRY(RESERVE(points->category_codes, points->category_capacity, category_serial(category) + 1));
            memset(points->category_codes + known, 0, (points->category_capacity - known) * sizeof(uint32_t));
            uint32_t *code = points->category_codes + category_serial(category);
            if (!*code) *code = ++points->category_count;
        }
    }
    return STATUS_OK;
}

typedef struct Survey {
    Points *points;
    uint32_t visited;
    MedianSample *few; /* by dimension */
} Survey;

static Status survey_point(void *context, uint32_t point, const double *coordinates) {
    (void)point;
    Survey *survey = context;
    Points *points = survey->points;
    uint32_t due = survey->visited++ / (LESSER(points->count, SAMPLE_POINTS) / MEDIAN_SAMPLE + 1);
    for (uint32_t i = 0; i < points->space.dimensions; i++) {
        MedianSample *few = survey->few + i;
        if (isnan(coordinates[i])) continue;
        points->lows[i] = LESSER(coordinates[i], points->lows[i]);
        points->highs[i] = GREATER(coordinates[i], points->highs[i]);
        if (few->count <= due) median_sample_add(few, coordinates[i]);
    }
    return STATUS_OK;
}

/* Moves the origin to a sample's median, since floats are finest near it. Unit vectors keep theirs. */
static Status centre_points(Points *points) {
    Survey survey = {points, 0, calloc((size_t)points->space.dimensions + 1, sizeof *survey.few)};
    if (!survey.few) return STATUS_NO_MEMORY;
    Status status = tour_with_stride(points, points_solo(points), points->count / SAMPLE_POINTS + 1,
                                     survey_point, &survey);
    const Model *model = points->job->model;
    for (uint32_t i = 0; i < points->space.numeric; i++) {
        const MedianSample *few = survey.few + i;
        uint32_t attribute = points->attributes[i];
        if (model->layout.metric->unit_vectors) {
            if (!few->count) points->lows[i] = points->highs[i] = 0;
            continue;
        }
        points->origins[i] = median_of(few, model->extents[attribute].low);
        points->factors[i] =
            LESSER(model->weights[attribute] / points->unit / model->scales[attribute], 1e300);
        points->lows[i] = (model->extents[attribute].low - points->origins[i]) * points->factors[i];
        points->highs[i] = (model->extents[attribute].high - points->origins[i]) * points->factors[i];
    }
    free(survey.few);
    return status;
}

Status points_prepare(Points *points, const Job *job) {
    *points = (Points){.job = job, .count = job->model->row_count};
    TRY(arena_create(&points->arena, take_point_arrays, points));
    TRY(model_slots_by_id(job->model, &points->slots));
    choose_dimensions(points);
    TRY(number_categories(points));
    return centre_points(points);
}

static void take_values(Arena *arena, void *owner) {
    Points *points = owner;
    points->values = arena_take(arena, points->count, points->space.dimensions * sizeof(float));
}

Status points_keep(void *context, uint32_t point, const double *coordinates) {
    const Points *points = context;
    float *values = points_at(points, point);
    for (size_t i = 0; i < points->space.dimensions; i++) values[i] = (float)coordinates[i];
    return STATUS_OK;
}

Status points_load(Points *points) {
    TRY(arena_create(&points->value_arena, take_values, points));
    TRY(points_each(points, job_crew(points->job), points_keep, points));
    int gaps = 0;
    for (size_t i = 0; i < (size_t)points->count * points->space.dimensions; i++)
        gaps |= isnan(points->values[i]);
    points->space.has_gaps = gaps;
    return STATUS_OK;
}
