#include "analysis/clusters/lloyd_assign.h"

#include "base/sort.h"

/* Beyond this, quick steps use the graph of the centres. The benchmark raises it to measure that graph. */
#ifndef MOST_CLUSTERS_WITHOUT_GRAPH
#define MOST_CLUSTERS_WITHOUT_GRAPH CENTRE_NEIGHBORS
#endif

enum {
    /* Enough to repay reading wide centres, and few enough to stay in a core's cache beside them. */
    TILE_POINTS = 32,
    /* A centre ranks this many others at a time, so that no worker needs room for them all. */
    CENTRES_RANKED_TOGETHER = 16 * CENTRE_NEIGHBORS,
    /* Costs are in multiplications. Less work than this ends before threads have started. */
    WORK_WORTH_THREADS = 1 << 20,
    /* Keeping a point's two best, for each centre. */
    RANKING_COST = 8,
    /* Gathering a centre's neighbours into blocks, as so many points' comparisons with them. */
    GATHERING_POINTS = 4,
    /* These loops run from the CPU's caches, so a piece has room for this many times the usual work. */
    CACHED_SPEEDUP = 4
};

bool lloyd_uses_graph(const Lloyd *lloyd) {
    return lloyd->count > MOST_CLUSTERS_WITHOUT_GRAPH;
}

/* The two best of a point's centres, as packed words of squared distance and centre. */
typedef struct TwoNearest {
    uint64_t first, second;
} TwoNearest;

static TwoNearest none_yet(void) {
    return (TwoNearest){pack_word(float_bits(INFINITY), 0), pack_word(float_bits(INFINITY), 0)};
}

static inline void offer_centre(TwoNearest *best, float squared, uint32_t centre) {
    uint64_t entry = pack_word(float_bits(squared), centre);
    uint64_t loser = GREATER(entry, best->first);
    best->first = LESSER(entry, best->first);
    best->second = LESSER(loser, best->second);
}

static void keep_nearest(const Lloyd *lloyd, uint32_t point, TwoNearest best) {
    uint32_t winner = word_index(best.first);
    lloyd->nearest[point] = winner;
    lloyd->runner_up_squared[point] = bits_float(word_key(best.second));
    lloyd->squared[point] = bits_float(word_key(best.first));
    lloyd->due[point] =
        lloyd->drift[winner] + sqrtf(lloyd->runner_up_squared[point]) - sqrtf(lloyd->squared[point]);
}

/* A tile of points meets LEAF_ROWS centres at a time, so that those are read once for the whole tile. */
static Status compare_with_all(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const Lloyd *lloyd = context;
    const Points *points = lloyd->points;
    const Kernel *kernel = points->job->kernel;
    float squared[LEAF_ROWS] = {0};
    for (uint32_t tile = begin; tile < end; tile += TILE_POINTS) {
        TwoNearest tile_best[TILE_POINTS];
        uint32_t size = LESSER(end - tile, (uint32_t)TILE_POINTS);
        for (uint32_t i = 0; i < size; i++) tile_best[i] = none_yet();
        for (uint32_t first = 0; first < lloyd->count; first += LEAF_ROWS) {
            uint32_t centres = LESSER(lloyd->count - first, (uint32_t)LEAF_ROWS);
            for (uint32_t i = 0; i < size; i++) {
                kernel->measure_blocks(&points->space, points_at(points, lloyd->queue[tile + i]),
                                       lloyd->centre_blocks + blocks_size(&points->space, first),
                                       divide_up(centres, BLOCK_POINTS), squared);
                TwoNearest best = tile_best[i];
                uint64_t close =
                    first ? kernel->rows_within(squared, bits_float(word_key(best.second))) : UINT64_MAX;
                for (close &= low_bits(centres); close;) {
                    uint32_t lane = take_bit(&close);
                    offer_centre(&best, squared[lane], first + lane);
                }
                tile_best[i] = best;
            }
        }
        for (uint32_t i = 0; i < size; i++) keep_nearest(lloyd, lloyd->queue[tile + i], tile_best[i]);
    }
    return STATUS_OK;
}

static Status share_work(Lloyd *lloyd, uint32_t items, uint64_t cost_each, LoopBody *body) {
    Crew crew =
        items * cost_each > WORK_WORTH_THREADS ? points_crew(lloyd->points) : job_solo(lloyd->points->job);
    return parallel_for(crew, items, grain_for(cost_each / CACHED_SPEEDUP), body, lloyd);
}

static uint64_t comparison_cost(const Lloyd *lloyd, uint32_t centres) {
    return (uint64_t)(lloyd->points->space.dimensions + RANKING_COST) *
           GREATER(centres, (uint32_t)BLOCK_POINTS);
}

void lloyd_block_centres(Lloyd *lloyd) {
    for (uint32_t centre = 0; centre < lloyd->count; centre++)
        blocks_place(&lloyd->points->space, lloyd->centre_blocks, centre, lloyd_centre(lloyd, centre));
}

static Status assign_queue(Lloyd *lloyd, uint32_t queued) {
    lloyd_block_centres(lloyd);
    return share_work(lloyd, queued, comparison_cost(lloyd, lloyd->count), compare_with_all);
}

Status lloyd_assign_fully(Lloyd *lloyd) {
    for (uint32_t point = 0; point < lloyd->points->count; point++) lloyd->queue[point] = point;
    return assign_queue(lloyd, lloyd->points->count);
}

/* The graph of the centres */

static void link_centre(const Lloyd *lloyd, uint32_t centre) {
    const Space *space = &lloyd->points->space;
    float squared[CENTRES_RANKED_TOGETHER];
    uint64_t ranking[CENTRE_NEIGHBORS + CENTRES_RANKED_TOGETHER];
    size_t held = 0;
    for (uint32_t first = 0; first < lloyd->count; first += CENTRES_RANKED_TOGETHER) {
        uint32_t count = LESSER(lloyd->count - first, (uint32_t)CENTRES_RANKED_TOGETHER);
        lloyd->points->job->kernel->measure_blocks(space, lloyd_centre(lloyd, centre),
                                                   lloyd->centre_blocks + blocks_size(space, first),
                                                   divide_up(count, BLOCK_POINTS), squared);
        /* The centre itself comes first, even among equal ones. */
        for (uint32_t i = 0; i < count; i++)
            ranking[held + i] = pack_word(first + i == centre ? 0 : float_bits(squared[i]) + 1, first + i);
        select_least(ranking, held + count, CENTRE_NEIGHBORS);
        held = CENTRE_NEIGHBORS;
    }
    for (size_t i = 0; i < held; i++)
        lloyd->neighbors[(size_t)centre * CENTRE_NEIGHBORS + i] = word_index(ranking[i]);
}

static Status link_centres(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const Lloyd *lloyd = context;
    ASSERT(lloyd->count > CENTRE_NEIGHBORS);
    for (uint32_t centre = begin; centre < end; centre++) link_centre(lloyd, centre);
    return STATUS_OK;
}

static Status compare_with_neighbors(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const Lloyd *lloyd = context;
    const Points *points = lloyd->points;
    float *blocks = lloyd->scratch + worker * blocks_size(&points->space, CENTRE_NEIGHBORS);
    for (uint32_t centre = begin; centre < end; centre++) {
        const uint32_t *neighbors = lloyd->neighbors + (size_t)centre * CENTRE_NEIGHBORS;
        if (lloyd->starts[centre] == lloyd->starts[centre + 1]) continue;
        for (uint32_t i = 0; i < CENTRE_NEIGHBORS; i++)
            blocks_place(&points->space, blocks, i, lloyd_centre(lloyd, neighbors[i]));
        for (uint32_t at = lloyd->starts[centre]; at < lloyd->starts[centre + 1]; at++) {
            float squared[CENTRE_NEIGHBORS];
            TwoNearest best = none_yet();
            points->job->kernel->measure_blocks(&points->space, points_at(points, lloyd->queue[at]), blocks,
                                                CENTRE_NEIGHBORS / BLOCK_POINTS, squared);
            for (uint32_t i = 0; i < CENTRE_NEIGHBORS; i++) offer_centre(&best, squared[i], neighbors[i]);
            keep_nearest(lloyd, lloyd->queue[at], best);
        }
    }
    return STATUS_OK;
}

/* Hamerly's bounds: a lead shrinks by at most the move of the point's centre and the greatest rival's. */
static void add_drift(Lloyd *lloyd) {
    float greatest = 0;
    for (uint32_t centre = 0; centre < lloyd->count; centre++)
        greatest = GREATER(lloyd->moved[centre], greatest);
    for (uint32_t centre = 0; centre < lloyd->count; centre++) {
        if (lloyd_uses_graph(lloyd)) greatest = 0;
        for (size_t i = 0; lloyd_uses_graph(lloyd) && i < CENTRE_NEIGHBORS; i++)
            greatest =
                GREATER(lloyd->moved[lloyd->neighbors[(size_t)centre * CENTRE_NEIGHBORS + i]], greatest);
        lloyd->drift[centre] += lloyd->moved[centre] + greatest;
    }
}

Status lloyd_assign_quickly(Lloyd *lloyd, bool relink) {
    if (relink && lloyd_uses_graph(lloyd)) {
        lloyd_block_centres(lloyd);
        TRY(share_work(lloyd, lloyd->count, comparison_cost(lloyd, lloyd->count), link_centres));
    }
    add_drift(lloyd);
    uint32_t queued = 0;
    for (uint32_t point = 0; point < lloyd->points->count; point++) {
        lloyd->queue[queued] = point;
        queued += lloyd->due[point] < lloyd->drift[lloyd->assigned[point]];
    }
    if (!lloyd_uses_graph(lloyd)) return assign_queue(lloyd, queued);
    lloyd_group_queue(lloyd, queued);
    return share_work(lloyd, lloyd->count,
                      comparison_cost(lloyd, CENTRE_NEIGHBORS) * (queued / lloyd->count + GATHERING_POINTS),
                      compare_with_neighbors);
}
