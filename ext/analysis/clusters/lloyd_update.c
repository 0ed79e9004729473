#include "analysis/clusters/lloyd_update.h"

static void count_point(Lloyd *lloyd, uint32_t point, uint32_t centre, int sign) {
    const Space *space = &lloyd->points->space;
    const float *coordinates = points_at(lloyd->points, point);
    double *sums = lloyd->sums + (size_t)centre * space->dimensions;
    uint32_t *present = lloyd->present + (size_t)centre * space->dimensions;
    size_t numeric = space->numeric;
    for (size_t i = 0; i < numeric; i++) {
        sums[i] += (float)sign * (isnan(coordinates[i]) ? 0 : coordinates[i]);
        present[i] += isnan(coordinates[i]) ? 0 : (uint32_t)sign;
    }
    lloyd->sizes[centre] += (uint32_t)sign;
    lloyd->turnover[centre]++;
}

static void move_point(Lloyd *lloyd, uint32_t point, uint32_t centre) {
    if (lloyd->assigned[point] != NO_CLUSTER) count_point(lloyd, point, lloyd->assigned[point], -1);
    count_point(lloyd, point, centre, 1);
    lloyd->assigned[point] = lloyd->nearest[point] = centre;
}

/* An empty cluster takes the point that lies farthest from its centre, of those that have company. */
static uint32_t refill_clusters(Lloyd *lloyd) {
    uint32_t refilled = 0;
    for (uint32_t centre = 0; centre < lloyd->count; centre++) {
        if (lloyd->sizes[centre]) continue;
        uint32_t farthest = NO_CLUSTER;
        float greatest = 0;
        for (uint32_t point = 0; point < lloyd->points->count; point++) {
            if (lloyd->squared[point] <= greatest || lloyd->sizes[lloyd->assigned[point]] < 2) continue;
            farthest = point;
            greatest = lloyd->squared[point];
        }
        if (farthest == NO_CLUSTER) break;
        move_point(lloyd, farthest, centre);
        lloyd->squared[farthest] = 0;
        lloyd->due[farthest] = -1; /* at once */
        refilled++;
    }
    return refilled;
}

static void group_all_points(Lloyd *lloyd) {
    for (uint32_t point = 0; point < lloyd->points->count; point++) lloyd->queue[point] = point;
    lloyd_group_queue(lloyd, lloyd->points->count);
}

/* The commonest among a grouped centre's points. The present one wins a tie, and stays if none has any. */
static Status elect_category(Lloyd *lloyd, uint32_t centre, uint32_t dimension, float *category) {
    Vote *vote = &lloyd->vote;
    vote_clear(vote);
    for (uint32_t at = lloyd->starts[centre]; at < lloyd->starts[centre + 1]; at++) {
        float own = points_at(lloyd->points, lloyd->queue[at])[dimension];
        if (isnan(own)) continue;
        TRY(vote_cast(vote, (Ballot){.label = (uint32_t)own, .weight = 1, .distance = own != *category},
                      NULL));
    }
    const Support *winner = vote_winner(vote);
    double runner_up = 0;
    for (size_t i = 0; i < vote->count; i++)
        if (vote->labels + i != winner) runner_up = GREATER(vote->labels[i].weight, runner_up);
    lloyd->leads[(size_t)centre * lloyd->points->space.dimensions + dimension] =
        winner ? (uint32_t)(winner->weight - runner_up) : 0;
    if (winner) *category = (float)winner->nearest.label;
    return STATUS_OK;
}

Status lloyd_vote_afresh(Lloyd *lloyd) {
    const Space *space = &lloyd->points->space;
    if (space->numeric < space->dimensions) group_all_points(lloyd);
    for (uint32_t i = space->numeric; i < space->dimensions; i++)
        for (uint32_t centre = 0; centre < lloyd->count; centre++)
            TRY(elect_category(lloyd, centre, i, lloyd_centre(lloyd, centre) + i));
    return STATUS_OK;
}

void lloyd_project_mean(const Lloyd *lloyd, double *mean) {
    if (!points_metric(lloyd->points)->unit_vectors) return;
    size_t dimensions = lloyd->points->space.dimensions;
    double squares = 0;
    for (size_t i = 0; i < dimensions; i++) squares += mean[i] * mean[i];
    for (size_t i = 0; squares > 0 && i < dimensions; i++) mean[i] /= sqrt(squares);
}

float lloyd_move_centre(Lloyd *lloyd, uint32_t centre) {
    const Space *space = &lloyd->points->space;
    float squared[BLOCK_POINTS];
    blocks_place(space, lloyd->scratch, 0, lloyd_centre(lloyd, centre));
    lloyd->points->job->kernel->measure_blocks(space, lloyd->spare_coordinates, lloyd->scratch, 1, squared);
    memcpy(lloyd_centre(lloyd, centre), lloyd->spare_coordinates, space->dimensions * sizeof(float));
    return sqrtf(squared[0]);
}

/* Where none of its points has a value, a centre stays as it is. */
static Status update_centre(Lloyd *lloyd, uint32_t centre, bool *grouped) {
    const Space *space = &lloyd->points->space;
    size_t first = (size_t)centre * space->dimensions;
    const uint32_t *present = lloyd->present + first;
    double *mean = lloyd->spare_values;
    for (size_t i = 0; i < space->dimensions; i++)
        mean[i] = present[i] ? lloyd->sums[first + i] / present[i] : lloyd->centres[first + i];
    lloyd_project_mean(lloyd, mean);
    points_surface_placed(lloyd->points, mean);
    points_round(lloyd->points, mean, lloyd->spare_coordinates);
    for (uint32_t i = space->numeric; i < space->dimensions; i++) {
        /* Each point that joins or leaves takes one vote at most from a category's lead. */
        if (lloyd->leads[first + i] >= lloyd->turnover[centre]) {
            lloyd->leads[first + i] -= lloyd->turnover[centre];
            continue;
        }
        if (!*grouped) group_all_points(lloyd);
        *grouped = true;
        TRY(elect_category(lloyd, centre, i, lloyd->spare_coordinates + i));
    }
    lloyd->moved[centre] = lloyd_move_centre(lloyd, centre);
    return STATUS_OK;
}

Status lloyd_update(Lloyd *lloyd, uint32_t *moves) {
    uint32_t moved = 0;
    memset(lloyd->moved, 0, lloyd->count * sizeof *lloyd->moved);
    memset(lloyd->turnover, 0, lloyd->count * sizeof *lloyd->turnover);
    for (uint32_t point = 0, count = lloyd->points->count; point < count; point++) {
        if (lloyd->nearest[point] == lloyd->assigned[point]) continue;
        move_point(lloyd, point, lloyd->nearest[point]);
        moved++;
    }
    *moves = moved + refill_clusters(lloyd);
    bool grouped = false;
    for (uint32_t centre = 0; centre < lloyd->count; centre++)
        if (lloyd->turnover[centre]) TRY(update_centre(lloyd, centre, &grouped));
    return STATUS_OK;
}
