#include "analysis/clusters/lloyd.h"
#include "base/sort.h"

/*
 * Beyond this, the quick step uses the graph of the centres. The benchmark raises it to measure that graph.
 */
#ifndef MOST_CLUSTERS_WITHOUT_GRAPH
#define MOST_CLUSTERS_WITHOUT_GRAPH CENTRE_NEIGHBORS
#endif

enum { TILE_POINTS = 32, WORK_WORTH_THREADS = 1 << 20 };

bool lloyd_uses_graph(const Lloyd *lloyd) {
    return lloyd->count > MOST_CLUSTERS_WITHOUT_GRAPH;
}

static float *worker_scratch(const Lloyd *lloyd, uint32_t worker) {
    return lloyd->scratch + worker * lloyd_scratch_size(lloyd);
}

static float *centre_at(const Lloyd *lloyd, uint32_t centre) {
    return lloyd->centres + (size_t)centre * lloyd->points->space.dimensions;
}

/* The two best of a point's centres, as packed words of squared distance and centre. */
typedef struct Contest {
    uint64_t first, second;
} Contest;

static const Contest open_contest = {(uint64_t)INT32_MAX << 32, (uint64_t)INT32_MAX << 32};

static inline void enter_contest(Contest *contest, float squared, uint32_t centre) {
    uint64_t entry = pack_word(float_bits(squared), centre);
    uint64_t loser = GREATER(entry, contest->first);
    contest->first = LESSER(entry, contest->first);
    contest->second = LESSER(loser, contest->second);
}

static void close_contest(const Lloyd *lloyd, uint32_t point, Contest contest) {
    uint32_t winner = word_index(contest.first);
    lloyd->nearest[point] = winner;
    lloyd->runner_up[point] = word_index(contest.second);
    lloyd->squared[point] = bits_float(word_key(contest.first));
    lloyd->due[point] =
        lloyd->drift[winner] + sqrtf(bits_float(word_key(contest.second))) - sqrtf(lloyd->squared[point]);
}

/* A tile of points meets the centres a leaf's worth at a time, so that wide centres are read once for all of
 * it. */
static Status compare_with_all(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const Lloyd *lloyd = context;
    const Points *points = lloyd->points;
    const Kernel *kernel = points->job->kernel;
    float squared[LEAF_ROWS] = {0};
    for (uint32_t tile = begin; tile < end; tile += TILE_POINTS) {
        Contest contests[TILE_POINTS];
        uint32_t size = LESSER(end - tile, (uint32_t)TILE_POINTS);
        for (uint32_t i = 0; i < size; i++) contests[i] = open_contest;
        for (uint32_t first = 0; first < lloyd->count; first += LEAF_ROWS) {
            uint32_t centres = LESSER(lloyd->count - first, (uint32_t)LEAF_ROWS);
            for (uint32_t i = 0; i < size; i++) {
                kernel->measure_blocks(&points->space, points_at(points, lloyd->queue[tile + i]),
                                       lloyd->centre_blocks + blocks_size(&points->space, first),
                                       divide_up(centres, BLOCK_POINTS), squared);
                Contest contest = contests[i];
                uint64_t close =
                    first ? kernel->rows_within(squared, bits_float(word_key(contest.second))) : UINT64_MAX;
                for (close &= low_bits(centres); close;) {
                    uint32_t lane = take_bit(&close);
                    enter_contest(&contest, squared[lane], first + lane);
                }
                contests[i] = contest;
            }
        }
        for (uint32_t i = 0; i < size; i++) close_contest(lloyd, lloyd->queue[tile + i], contests[i]);
    }
    return STATUS_OK;
}

static Status share_work(Lloyd *lloyd, uint32_t items, uint64_t cost_each, LoopBody *body) {
    Crew crew =
        items * cost_each > WORK_WORTH_THREADS ? points_crew(lloyd->points) : points_solo(lloyd->points);
    return parallel_for(crew, items, grain_for(cost_each / 4), body, lloyd);
}

static uint64_t comparison_cost(const Lloyd *lloyd, uint32_t centres) {
    return (uint64_t)(lloyd->points->space.dimensions + 8) * GREATER(centres, (uint32_t)BLOCK_POINTS);
}

static void place_centres(Lloyd *lloyd) {
    for (uint32_t centre = 0; centre < lloyd->count; centre++)
        blocks_place(&lloyd->points->space, lloyd->centre_blocks, centre, centre_at(lloyd, centre));
}

static Status assign_queue(Lloyd *lloyd, uint32_t queued) {
    place_centres(lloyd);
    return share_work(lloyd, queued, comparison_cost(lloyd, lloyd->count), compare_with_all);
}

Status lloyd_assign_fully(Lloyd *lloyd) {
    for (uint32_t point = 0; point < lloyd->points->count; point++) lloyd->queue[point] = point;
    return assign_queue(lloyd, lloyd->points->count);
}

/* The graph of the centres */

static Status link_centres(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const Lloyd *lloyd = context;
    const Points *points = lloyd->points;
    float *squared = worker_scratch(lloyd, worker);
    uint64_t *ranking = lloyd->rankings + (size_t)worker * lloyd->count;
    for (uint32_t centre = begin; centre < end; centre++) {
        points->job->kernel->measure_blocks(&points->space, centre_at(lloyd, centre), lloyd->centre_blocks,
                                            divide_up(lloyd->count, BLOCK_POINTS), squared);
        for (uint32_t other = 0; other < lloyd->count; other++)
            ranking[other] = pack_word(other == centre ? 0 : float_bits(squared[other]) + 1, other);
        select_least(ranking, lloyd->count, CENTRE_NEIGHBORS);
        for (size_t i = 0; i < CENTRE_NEIGHBORS; i++)
            lloyd->neighbors[(size_t)centre * CENTRE_NEIGHBORS + i] = word_index(ranking[i]);
    }
    return STATUS_OK;
}

static Status compare_with_neighbors(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const Lloyd *lloyd = context;
    const Points *points = lloyd->points;
    float *blocks = worker_scratch(lloyd, worker);
    for (uint32_t centre = begin; centre < end; centre++) {
        const uint32_t *neighbors = lloyd->neighbors + (size_t)centre * CENTRE_NEIGHBORS;
        if (lloyd->starts[centre] == lloyd->starts[centre + 1]) continue;
        for (uint32_t i = 0; i < CENTRE_NEIGHBORS; i++)
            blocks_place(&points->space, blocks, i, centre_at(lloyd, neighbors[i]));
        for (uint32_t at = lloyd->starts[centre]; at < lloyd->starts[centre + 1]; at++) {
            float squared[CENTRE_NEIGHBORS];
            Contest contest = open_contest;
            points->job->kernel->measure_blocks(&points->space, points_at(points, lloyd->queue[at]), blocks,
                                                CENTRE_NEIGHBORS / BLOCK_POINTS, squared);
            for (uint32_t i = 0; i < CENTRE_NEIGHBORS; i++) enter_contest(&contest, squared[i], neighbors[i]);
            close_contest(lloyd, lloyd->queue[at], contest);
        }
    }
    return STATUS_OK;
}

/* A point's lead inverse_norms by at most its own centre's move and the greatest move among those it is
 * compared with. */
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
        place_centres(lloyd);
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
                      comparison_cost(lloyd, CENTRE_NEIGHBORS) * (queued / lloyd->count + 4),
                      compare_with_neighbors);
}
