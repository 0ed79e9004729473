#include "analysis/frame.h"

#include "base/sort.h"
#include "cmm/cache.h"
#include "cmm/place.h"

#include <float.h>

enum {
    /* Enough to find values in a column that is mostly gaps, and nearly the extents of unit vectors. */
    SAMPLE_POINTS = 1024,
    /* A worker's scratch holds up to this many points, so all of it is never larger than the points. */
    POINTS_A_THREAD = 128
};

/* Sampled points lie nearer than this part of the extent only amid wild values or in tight groups. */
static const double tiny_spacing = 0x1p-16;
/* A spacing of this many coordinates leaves ten powers of ten below it before squares vanish. */
static const double finest_spacing = 1e-9;
/* Neither a factor, nor the quotient on the way to it, may overflow. */
static const double greatest_factor = 1e300;

static void take_point_arrays(Arena *arena, void *owner) {
    Points *points = owner;
    uint32_t attributes = points->job->model->layout.attributes;
    TAKE(arena, points->attributes, attributes);
    TAKE(arena, points->weights, attributes);
    TAKE(arena, points->scales, attributes);
    TAKE(arena, points->origins, attributes);
    TAKE(arena, points->factors, attributes);
    TAKE(arena, points->lows, attributes);
    TAKE(arena, points->highs, attributes);
    TAKE(arena, points->penalties, attributes);
}

static void add_dimensions(Points *points, bool by_equality) {
    const Model *model = points->job->model;
    for (uint32_t attribute = 0; attribute < model->layout.attributes; attribute++) {
        if (model->quantiser.categorical[attribute] != by_equality || model->weights[attribute] == 0)
            continue;
        uint32_t i = points->space.dimensions++;
        points->attributes[i] = attribute;
        /* A weight does not turn a vector. */
        points->weights[i] = points_metric(points)->unit_vectors ? 1 : model->weights[attribute];
        points->scales[i] = model->scales[attribute];
        points->lows[i] = INFINITY;
        points->highs[i] = -INFINITY;
        if (by_equality) continue;
        points->first_place += attribute < model->layout.scalars;
        points->end_of_places += attribute < model->layout.ranked;
    }
}

static Status number_categories(Points *points) {
    const Job *job = points->job;
    const Space *space = &points->space;
    uint32_t categories = 0;
    for (uint32_t point = 0; point < points->count && space->numeric < space->dimensions; point++) {
        const void *row = NULL;
        TRY(cache_read(job->model, job->source, points->slots[point], job->model->spare_row, &row));
        for (uint32_t i = space->numeric; i < space->dimensions; i++) {
            double category = row_value(&job->model->layout, row, points->attributes[i]);
            if (isnan(category)) continue;
            size_t serial = category_serial(category);
            size_t known = points->category_capacity;
            TRY(RESERVE(points->category_codes, points->category_capacity, serial + 1));
            if (serial >= known)
                memset(points->category_codes + known, 0,
                       (points->category_capacity - known) * sizeof(uint32_t));
            if (!points->category_codes[serial]) points->category_codes[serial] = ++categories;
        }
    }
    return STATUS_OK;
}

typedef struct Sample {
    Points *points;
    uint32_t visited;
    MedianSample *columns; /* by dimension */
    double *rows;          /* up to MEDIAN_SAMPLE points' values */
    uint32_t row_count;
} Sample;

static Status sample_point(void *context, uint32_t point, double *values) {
    (void)point;
    Sample *sample = context;
    Points *points = sample->points;
    size_t dimensions = points->space.dimensions;
    /* The few that are kept are spread over all that are visited. */
    uint32_t due = sample->visited++ / (LESSER(points->count, SAMPLE_POINTS) / MEDIAN_SAMPLE + 1);
    if (sample->row_count <= due && sample->row_count < MEDIAN_SAMPLE)
        memcpy(sample->rows + sample->row_count++ * dimensions, values, dimensions * sizeof *values);
    for (size_t i = 0; i < points->space.numeric; i++) {
        if (isnan(values[i])) continue;
        points->lows[i] = LESSER(values[i], points->lows[i]);
        points->highs[i] = GREATER(values[i], points->highs[i]);
        if (sample->columns[i].count <= due) median_sample_add(sample->columns + i, values[i]);
    }
    return STATUS_OK;
}

/* Floats are finest near the origin. A code for "no reading" may fill most rows, so repeats count once. */
static double middle_value(MedianSample *column, double if_empty) {
    double *sorted = column->sorted;
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < column->count; i++)
        if (!distinct || sorted[i] != sorted[distinct - 1]) sorted[distinct++] = sorted[i];
    if (!distinct) return if_empty;
    double lower = sorted[(distinct - 1) / 2];
    double upper = sorted[distinct / 2];
    return fabs(lower) < fabs(upper) ? lower : upper;
}

/* The greatest term between two points, or any from `ceiling` up. */
static double greatest_term(const Points *points, const double *a, const double *b, double ceiling) {
    double greatest = 0;
    for (uint32_t i = 0; i < points->space.dimensions && greatest < ceiling; i++) {
        double term = points_term(points, i, a[i], b[i]);
        if (term > greatest) greatest = term;
    }
    return greatest;
}

/* The median length from a sampled point to the nearest that differs, if that is below `ceiling`. */
static double find_spacing(const Sample *sample, double ceiling) {
    size_t dimensions = sample->points->space.dimensions;
    double nearest[MEDIAN_SAMPLE];
    for (size_t i = 0; i < sample->row_count; i++) {
        nearest[i] = INFINITY;
        for (size_t j = 0; j < i; j++) {
            double length = greatest_term(sample->points, sample->rows + i * dimensions,
                                          sample->rows + j * dimensions, ceiling);
            if (length == 0 || length >= ceiling) continue;
            nearest[i] = LESSER(length, nearest[i]);
            nearest[j] = LESSER(length, nearest[j]);
        }
    }
    MedianSample lengths = {0};
    for (size_t i = 0; i < sample->row_count; i++) median_sample_add(&lengths, nearest[i]);
    return median_of(&lengths, INFINITY);
}

/* The greatest term that a dimension can give. A place's axes share theirs, so that they get one factor. */
static double extent_of(const Points *points, uint32_t dimension) {
    if (dimension >= points->space.numeric) return points->weights[dimension];
    bool place = dimension >= points->first_place && dimension < points->end_of_places;
    uint32_t first = place ? dimension - (dimension - points->first_place) % PLACE_AXES : dimension;
    double greatest = 0;
    for (uint32_t i = first; i < first + (place ? PLACE_AXES : 1); i++) {
        const Extent *extent = points->job->model->extents + points->attributes[i];
        greatest = GREATER(points_term(points, i, extent->low, extent->high), greatest);
    }
    return LESSER(greatest, DBL_MAX);
}

/* The widest dimension spans GREATEST_COORDINATE, unless that would crush the usual points into one. */
static void choose_unit(Points *points, const Sample *sample) {
    double widest = 0;
    double least_unit = DBL_MIN;
    for (uint32_t i = 0; i < points->space.dimensions; i++) {
        double extent = extent_of(points, i);
        double least = points->weights[i] * (1 / greatest_factor / LESSER(points->scales[i], 1));
        widest = GREATER(extent, widest);
        if (extent > 0) least_unit = GREATER(least, least_unit);
    }
    points->spacing = find_spacing(sample, widest * tiny_spacing);
    double whole_unit = widest / GREATEST_COORDINATE;
    points->unit = GREATER(LESSER(whole_unit, points->spacing / finest_spacing), least_unit);
    points->clamped = points->unit < whole_unit;
}

static void frame_scaled_rows(Points *points, Sample *sample) {
    const Space *space = &points->space;
    choose_unit(points, sample);
    for (uint32_t i = 0; i < space->numeric; i++) {
        const Extent *extent = points->job->model->extents + points->attributes[i];
        points->origins[i] = middle_value(sample->columns + i, extent->low);
        points->factors[i] =
            extent_of(points, i) > 0 ? points->weights[i] / points->unit / points->scales[i] : 0;
        points->lows[i] = extent->low;
        points->highs[i] = extent->high;
    }
    points_place(points, points->lows);
    points_place(points, points->highs);
    for (uint32_t i = space->numeric; i < space->dimensions; i++) {
        double length = LESSER(points->weights[i] / points->unit, GREATEST_COORDINATE);
        points->penalties[i] = (float)(space->squared ? length * length : length);
    }
}

/* They suit floats as they are. */
static void frame_unit_vectors(Points *points) {
    ASSERT(points->space.numeric == points->space.dimensions);
    points->unit = 1;
    points->spacing = INFINITY;
    for (uint32_t i = 0; i < points->space.dimensions; i++) {
        points->origins[i] = 0;
        points->factors[i] = 1;
        if (points->lows[i] > points->highs[i]) points->lows[i] = points->highs[i] = 0;
    }
}

static Status choose_frame(Points *points) {
    size_t dimensions = (size_t)points->space.dimensions + 1;
    Sample sample = {.points = points,
                     .columns = calloc(dimensions, sizeof(MedianSample)),
                     .rows = malloc(MEDIAN_SAMPLE * dimensions * sizeof(double))};
    Status status = sample.columns && sample.rows
                        ? points_sample(points, points->count / SAMPLE_POINTS + 1, sample_point, &sample)
                        : STATUS_NO_MEMORY;
    if (!status && points_metric(points)->unit_vectors)
        frame_unit_vectors(points);
    else if (!status)
        frame_scaled_rows(points, &sample);
    free(sample.columns);
    free(sample.rows);
    return status;
}

static Status list_searchable_rows(Points *points) {
    const Model *model = points->job->model;
    TRY(model_slots_by_id(model, &points->slots));
    for (uint32_t from = 0, kept = 0; points->count < model->row_count && kept < points->count; from++)
        if (model_is_searchable(model, points->slots[from])) points->slots[kept++] = points->slots[from];
    return STATUS_OK;
}

Status points_prepare(Points *points, const Job *job) {
    uint32_t count = job->model->searchable_count;
    *points =
        (Points){.job = job, .count = count, .threads = LESSER(job->threads, count / POINTS_A_THREAD + 1)};
    TRY(arena_create(&points->arena, take_point_arrays, points));
    TRY(list_searchable_rows(points));
    points->space = (Space){.penalties = points->penalties, .squared = points_metric(points)->euclidean};
    add_dimensions(points, false);
    points->space.numeric = points->space.dimensions;
    add_dimensions(points, true);
    TRY(number_categories(points));
    return choose_frame(points);
}
