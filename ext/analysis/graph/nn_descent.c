#include "analysis/graph/nn_descent.h"

#include "base/hash.h"
#include "base/sort.h"

enum {
    /* Of each kind, new and old. A join costs the square of its size, so a hub's neighbours are sampled. */
    MOST_CANDIDATES = 32,
    /* A point's own new edges leave half the room for those that lead to it. The rest wait a round. */
    MOST_NEW_EDGES_A_ROUND = MOST_CANDIDATES / 2,
    /* Only a bound on the work: rounds normally end for want of improvement. */
    MOST_ROUNDS = 60
};

/* Rounds stop when one has improved less than this part of the edges. */
static const double least_improvement = 0.005;

/* A uniform sample of the points that are offered. */
typedef struct Reservoir {
    uint32_t offered;
    uint32_t points[MOST_CANDIDATES];
} Reservoir;

/* The points that one has an edge to or from. */
typedef struct Candidates {
    Reservoir by_old_edges, by_new_edges;
} Candidates;

typedef struct Descent {
    const LocalJoin *join;
    const uint64_t *order;
    Candidates *candidates; /* by point */
    uint64_t random;
} Descent;

static void offer_candidate(Candidates *candidates, bool is_new, uint32_t point, uint64_t *random) {
    Reservoir *reservoir = is_new ? &candidates->by_new_edges : &candidates->by_old_edges;
    uint32_t offered = reservoir->offered++;
    uint32_t place = offered < MOST_CANDIDATES ? offered : random_below(random, offered + 1);
    if (place < MOST_CANDIDATES) reservoir->points[place] = point;
}

/* Returns how many edges were new. Those that it takes for this round become old. */
static uint64_t sample_candidates(Descent *descent) {
    const EdgeLists *lists = descent->join->lists;
    Candidates *candidates = descent->candidates;
    uint64_t all_new_edges = 0;
    for (uint32_t point = 0; point < lists->count; point++)
        candidates[point].by_old_edges.offered = candidates[point].by_new_edges.offered = 0;
    for (uint32_t point = 0; point < lists->count; point++) {
        Edge *edges = edges_of(lists, point);
        uint32_t new_edges = 0;
        for (uint32_t i = 0, width = lists->width; i < width; i++) {
            bool is_new = edges[i] & EDGE_IS_NEW;
            uint32_t other = edge_point(edges[i]);
            ASSERT(other < lists->count);
            new_edges += is_new;
            if (is_new && new_edges > MOST_NEW_EDGES_A_ROUND) continue;
            edges[i] &= ~(Edge)EDGE_IS_NEW;
            offer_candidate(candidates + point, is_new, other, &descent->random);
            offer_candidate(candidates + other, is_new, point, &descent->random);
        }
        all_new_edges += new_edges;
    }
    return all_new_edges;
}

/* Returns the group's new size. */
static uint32_t add_to_group(const Reservoir *reservoir, uint32_t *group, uint32_t count) {
    for (uint32_t i = 0; i < LESSER(reservoir->offered, (uint32_t)MOST_CANDIDATES); i++) {
        int repeated = 0;
        for (uint32_t j = 0; j < count; j++) repeated |= group[j] == reservoir->points[i];
        group[count] = reservoir->points[i];
        count += !repeated;
    }
    return count;
}

/* In this order, one point's candidates are much like the last one's, and are still in the CPU's caches. */
static Status join_candidates(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const Descent *descent = context;
    for (uint32_t i = begin; i < end; i++) {
        const Candidates *candidates = descent->candidates + word_index(descent->order[i]);
        uint32_t group[2 * MOST_CANDIDATES];
        uint32_t fresh = add_to_group(&candidates->by_new_edges, group, 0);
        if (fresh)
            local_join(descent->join, worker, group, fresh,
                       add_to_group(&candidates->by_old_edges, group, fresh));
    }
    return STATUS_OK;
}

Status nn_descent(const LocalJoin *join, const uint64_t *order) {
    const Points *points = join->points;
    Descent descent = {join, order, calloc(points->count, sizeof(Candidates)), 0};
    Status status = descent.candidates ? STATUS_OK : STATUS_NO_MEMORY;
    double enough = least_improvement * points->count * join->lists->width;
    for (int round = 0; !status && round < MOST_ROUNDS && (double)sample_candidates(&descent) > enough;
         round++)
        status = parallel_for(points_crew(points), points->count, local_join_grain(join, 1), join_candidates,
                              &descent);
    free(descent.candidates);
    return status;
}
