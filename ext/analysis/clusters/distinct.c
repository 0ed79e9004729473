#include "analysis/clusters/distinct.h"

#include "base/hash.h"

/* A point is known by 64 bits of hash. */
typedef struct DistinctPoint {
    uint64_t hash; /* 0 where the place is empty */
    uint32_t cluster;
} DistinctPoint;

typedef struct DistinctPoints {
    const Points *points;
    Clustering *clustering;
    DistinctPoint *table; /* open addressing */
    uint32_t size, count, most;
} DistinctPoints;

static uint64_t hash_values(const double *values, uint32_t count) {
    uint64_t hash = 0;
    /* Adding 0 makes -0 into 0. No value is infinite. */
    for (uint32_t i = 0; i < count; i++)
        hash = hash_word(hash + double_bits(isnan(values[i]) ? INFINITY : values[i] + 0.0) + i);
    return hash | 1;
}

static Status number_point(void *context, uint32_t point, double *values) {
    DistinctPoints *distinct = context;
    const Points *points = distinct->points;
    uint32_t slot = points->slots[point];
    uint64_t hash = hash_values(values, points->space.dimensions);
    uint32_t at = hash_below(hash, distinct->size);
    while (distinct->table[at].hash && distinct->table[at].hash != hash) at = (at + 1) % distinct->size;
    if (!distinct->table[at].hash) {
        if (distinct->count == distinct->most) return STATUS_STOP;
        distinct->table[at] = (DistinctPoint){hash, distinct->count++};
    }
    distinct->clustering->clusters[slot] = distinct->table[at].cluster;
    distinct->clustering->distances[slot] = points_is_zero_vector(points, values) ? 1 : 0;
    return STATUS_OK;
}

Status cluster_distinct_points(const Points *points, uint32_t most, Clustering *clustering) {
    uint32_t size = 2 * most + 1;
    DistinctPoints distinct = {points, clustering, calloc(size, sizeof(DistinctPoint)), size, 0, most};
    if (!distinct.table) return STATUS_NO_MEMORY;
    Status status = points_each(points, job_solo(points->job), number_point, &distinct);
    free(distinct.table);
    return status;
}
