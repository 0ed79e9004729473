#include "analysis/clusters/kmeans.h"

#include "analysis/clusters/converge.h"
#include "analysis/clusters/distinct.h"
#include "analysis/clusters/refine.h"
#include "analysis/clusters/seeding.h"
#include "analysis/frame.h"

static Status number_in_order(const Points *points, uint32_t count, Clustering *clustering) {
    uint32_t *numbers = calloc(count, sizeof *numbers); /* plus one */
    if (!numbers) return STATUS_NO_MEMORY;
    uint32_t next = 0;
    for (uint32_t point = 0; point < points->count; point++) {
        uint32_t *cluster = clustering->clusters + points->slots[point];
        if (!numbers[*cluster]) numbers[*cluster] = ++next;
        *cluster = numbers[*cluster] - 1;
    }
    free(numbers);
    return STATUS_OK;
}

static Status cluster_points(Points *points, Lloyd *lloyd, uint32_t wanted, uint64_t random,
                             Clustering *clustering) {
    TRY(points_load(points));
    TRY(lloyd_create(lloyd, points, wanted));
    TRY(choose_seeds(points, wanted, &random, lloyd->centres));
    TRY(lloyd_converge(lloyd));
    TRY(refine_clusters(lloyd, &random, clustering));
    return number_in_order(points, wanted, clustering);
}

Status kmeans(const Job *job, uint32_t wanted, uint64_t seed, Clustering *clustering) {
    ASSERT(wanted > 0 && job->model->layout.metric->euclidean);
    wanted = LESSER(wanted, job->model->searchable_count);
    clustering->clusters = calloc((size_t)job->model->slot_count + 1, sizeof(uint32_t));
    clustering->distances = calloc((size_t)job->model->slot_count + 1, sizeof(double));
    if (!clustering->clusters || !clustering->distances) return STATUS_NO_MEMORY;
    for (uint32_t slot = 0; slot < job->model->slot_count; slot++) clustering->clusters[slot] = NO_CLUSTER;
    Points points;
    Lloyd lloyd = {0};
    Status status = points_prepare(&points, job);
    if (!status) status = cluster_distinct_points(&points, wanted, clustering);
    if (status == STATUS_STOP) status = cluster_points(&points, &lloyd, wanted, seed, clustering);
    lloyd_free(&lloyd);
    points_free(&points);
    return status;
}
