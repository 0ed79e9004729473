#include "analysis/clusters/centres.h"

#include "analysis/clusters/lloyd_assign.h"
#include "analysis/clusters/lloyd_update.h"

Status centres_create(Centres *centres, Lloyd *lloyd) {
    const Points *points = lloyd->points;
    *centres = (Centres){lloyd, calloc(lloyd->count, points->space.dimensions * sizeof(double))};
    if (!centres->values) return STATUS_NO_MEMORY;
    for (uint32_t centre = 0; centre < lloyd->count; centre++) {
        const float *coordinates = lloyd_centre(lloyd, centre);
        double *values = centre_values(centres, centre);
        for (size_t i = 0; i < points->space.numeric; i++) {
            double offset = points->factors[i] > 0 ? coordinates[i] / points->factors[i] : 0;
            values[i] = points->origins[i] + offset;
        }
    }
    return STATUS_OK;
}

/* Sums start from a cluster's first value, so equal values have exactly that mean, however large. */
static Status add_to_mean(void *context, uint32_t point, double *values) {
    const Centres *centres = context;
    const Lloyd *lloyd = centres->lloyd;
    size_t first = (size_t)lloyd->assigned[point] * lloyd->points->space.dimensions;
    double *firsts = centres->values + first;
    double *sums = lloyd->sums + first;
    uint32_t *present = lloyd->present + first;
    for (size_t i = 0, numeric = lloyd->points->space.numeric; i < numeric; i++) {
        if (isnan(values[i])) continue;
        if (!present[i]++) firsts[i] = values[i];
        sums[i] += values[i] - firsts[i];
    }
    return STATUS_OK;
}

Status centres_find_means(Centres *centres) {
    const Lloyd *lloyd = centres->lloyd;
    const Space *space = &lloyd->points->space;
    size_t size = (size_t)lloyd->count * space->dimensions;
    memset(lloyd->sums, 0, size * sizeof *lloyd->sums);
    memset(lloyd->present, 0, size * sizeof *lloyd->present);
    TRY(points_each(lloyd->points, job_solo(lloyd->points->job), add_to_mean, centres));
    for (size_t first = 0; first < size; first += space->dimensions) {
        for (size_t i = first; i < first + space->numeric; i++)
            if (lloyd->present[i]) centres->values[i] += lloyd->sums[i] / lloyd->present[i];
        for (size_t i = first + space->numeric; i < first + space->dimensions; i++)
            centres->values[i] = lloyd->centres[i];
        lloyd_project_mean(lloyd, centres->values + first);
        points_surface(lloyd->points, centres->values + first);
    }
    return STATUS_OK;
}

float centres_round(const Centres *centres) {
    Lloyd *lloyd = centres->lloyd;
    const Points *points = lloyd->points;
    float greatest = 0;
    for (uint32_t centre = 0; centre < lloyd->count; centre++) {
        memcpy(lloyd->spare_values, centre_values(centres, centre),
               points->space.dimensions * sizeof(double));
        points_place(points, lloyd->spare_values);
        points_round(points, lloyd->spare_values, lloyd->spare_coordinates);
        float moved = lloyd_move_centre(lloyd, centre);
        greatest = GREATER(moved, greatest);
    }
    lloyd_block_centres(lloyd);
    return greatest;
}

double distance_to_centre(const Points *points, const double *values, const double *centre) {
    const Metric *metric = points_metric(points);
    if (metric->unit_vectors &&
        (points_is_zero_vector(points, values) || points_is_zero_vector(points, centre)))
        return 1;
    return metric->distance_of(points_length(points, values, centre));
}
