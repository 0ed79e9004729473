#include "analysis/graph/pairs.h"

#include <sched.h>

enum { FEWEST_CODED_DIMENSIONS = 65, GREATEST_CODE = 127, TRIAL_SEARCHES = 9 };

/* Codes serve if neighbours' squared distances are this many times the squared error of rounding. */
static const double least_signal_to_noise = 100;

void pairs_free(Pairs *pairs) {
    points_free(&pairs->points);
    arena_free(&pairs->arena);
}

static void take_pair_arrays(Arena *arena, void *owner) {
    Pairs *pairs = owner;
    const Points *points = &pairs->points;
    size_t threads = points->job->threads;
    pairs->edges = arena_take(arena, points->count, pairs->width * sizeof(uint64_t));
    TAKE(arena, pairs->worst, points->count);
    TAKE(arena, pairs->locks, points->count);
    TAKE(arena, pairs->squares, points->count);
    pairs->codes = arena_take(arena, points->count, pairs->code_size);
    pairs->points.values =
        arena_take(arena, points->count, pairs->code_size ? 0 : points->space.dimensions * sizeof(float));
    TAKE(arena, pairs->blocks, pairs->code_size ? 0 : threads * blocks_size(&points->space, MAX_GROUP));
    TAKE(arena, pairs->distances, threads * MAX_GROUP * MAX_GROUP);
}

static Status count_coarse_neighborhoods(const Pairs *pairs, Searcher *searcher, uint32_t k, int *coarse) {
    const Points *points = &pairs->points;
    double step = points->unit / pairs->codes_a_unit;
    double noise = points->space.dimensions * step * step / 6;
    for (uint64_t i = 0; i < TRIAL_SEARCHES; i++) {
        Request request = request_for(k, points->slots[i * points->count / TRIAL_SEARCHES]);
        TRY(searcher_aim_at_slot(searcher, request.skip));
        TRY(search(searcher, &request));
        double distance =
            searcher->nearest.count ? searcher->nearest.items[searcher->nearest.count - 1].distance : 0;
        double squared = points->job->model->layout.metric->unit_vectors ? 2 * distance : distance * distance;
        *coarse += squared > 0 && squared < noise * least_signal_to_noise;
    }
    return STATUS_OK;
}

static Status choose_codes(Pairs *pairs, uint32_t k) {
    const Points *points = &pairs->points;
    const Space *space = &points->space;
    if (space->dimensions < FEWEST_CODED_DIMENSIONS || space->numeric < space->dimensions || !space->squared)
        return STATUS_OK;
    double widest = 1e-30;
    for (uint32_t i = 0; i < space->dimensions; i++)
        widest = GREATER(points->highs[i] - points->lows[i], widest);
    pairs->codes_a_unit = GREATEST_CODE / widest;
    Searcher searcher;
    int coarse = 0;
    Status status = searcher_create(&searcher, points->job->model, points->job->kernel, points->job->source);
    if (!status) status = count_coarse_neighborhoods(pairs, &searcher, k, &coarse);
    searcher_free(&searcher);
    if (coarse <= 1) pairs->code_size = divide_up(space->dimensions, CODE_STRIDE) * CODE_STRIDE;
    return status;
}

typedef struct Intake {
    Pairs *pairs;
    PointVisitor *visit;
    void *context;
} Intake;

static void encode_point(const Pairs *pairs, uint32_t point, const double *coordinates) {
    const Points *points = &pairs->points;
    uint8_t *restrict codes = memset(pairs->codes + (size_t)point * pairs->code_size, 0, pairs->code_size);
    const double *lows = points->lows;
    double codes_a_unit = pairs->codes_a_unit;
    int32_t squares = 0;
    for (size_t i = 0, count = points->space.dimensions; i < count; i++) {
        double level = (coordinates[i] - lows[i]) * codes_a_unit + 0.5;
        int32_t code = (int32_t)CLAMP(level, 0, GREATEST_CODE);
        codes[i] = (uint8_t)code;
        squares += code * code;
    }
    pairs->squares[point] = squares;
}

static Status take_point(void *context, uint32_t point, const double *coordinates) {
    const Intake *intake = context;
    Pairs *pairs = intake->pairs;
    if (pairs->code_size)
        encode_point(pairs, point, coordinates);
    else
        points_keep(&pairs->points, point, coordinates);
    for (size_t i = 0; i < pairs->width; i++) pairs->edges[(size_t)point * pairs->width + i] = NO_EDGE;
    atomic_init(pairs->worst + point, UINT32_MAX);
    atomic_flag_clear(pairs->locks + point);
    return intake->visit(intake->context, point, coordinates);
}

Status pairs_prepare(Pairs *pairs, uint32_t k, uint32_t width, PointVisitor *visit, void *context) {
    const Points *points = &pairs->points;
    pairs->width = width;
    pairs->points.fill_gaps = true;
    TRY(choose_codes(pairs, k));
    TRY(arena_create(&pairs->arena, take_pair_arrays, pairs));
    if (!pairs->code_size)
        memset(pairs->blocks, 0,
               points->job->threads * blocks_size(&points->space, MAX_GROUP) * sizeof(float));
    return points_each(points, job_crew(points->job), take_point, &(Intake){pairs, visit, context});
}

/* These fill distances[i][j] for i < fresh, from at least j = i + 1 on. */

static void measure_floats(const Pairs *pairs, uint32_t worker, const uint32_t *group, uint32_t fresh,
                           uint32_t count, float *distances) {
    const Points *points = &pairs->points;
    const Space *space = &points->space;
    float *blocks = pairs->blocks + worker * blocks_size(space, MAX_GROUP);
    for (uint32_t i = 0; i < count; i++) blocks_place(space, blocks, i, points_at(points, group[i]));
    for (size_t i = 0; i < fresh; i++) {
        uint32_t skipped = (uint32_t)i / BLOCK_POINTS * BLOCK_POINTS;
        points->job->kernel->measure_blocks(
            space, points_at(points, group[i]), blocks + blocks_size(space, skipped),
            divide_up(count - skipped, BLOCK_POINTS), distances + i * MAX_GROUP + skipped);
    }
}

static void measure_codes(const Pairs *pairs, const uint32_t *group, uint32_t fresh, uint32_t count,
                          float *distances) {
    const uint8_t *codes[MAX_GROUP + CODE_TILE];
    int32_t squares[MAX_GROUP + CODE_TILE];
    for (uint32_t i = 0; i < count + CODE_TILE; i++) {
        uint32_t point = group[LESSER(i, count - 1)];
        codes[i] = pairs->codes + (size_t)point * pairs->code_size;
        squares[i] = pairs->squares[point];
    }
    for (size_t i = 0; i < fresh; i += CODE_TILE) {
        for (size_t j = i; j < count; j += CODE_TILE) {
            int32_t products[CODE_TILE][CODE_TILE];
            pairs->points.job->kernel->multiply_codes(codes + i, codes + j, pairs->code_size, products[0]);
            for (size_t a = 0; a < CODE_TILE; a++)
                for (size_t b = 0; b < CODE_TILE; b++)
                    distances[(i + a) * MAX_GROUP + j + b] =
                        (float)(squares[i + a] + squares[j + b] - 2 * products[a][b]);
        }
    }
}

static void insert_edge(uint64_t *edges, uint32_t width, uint64_t edge) {
    uint32_t at = 0;
    for (uint32_t span = width; span > 1; span -= span / 2)
        at += (edges[at + span / 2 - 1] | 1) < edge ? span / 2 : 0;
    if ((edges[at] | 1) <= edge) return; /* already there, or worse than the last */
    memmove(edges + at + 1, edges + at, (width - 1 - at) * sizeof *edges);
    edges[at] = edge;
}

static void offer_edges(Pairs *pairs, uint32_t point, const uint32_t *group, const float *distances,
                        uint32_t count) {
    uint32_t worst = atomic_load_explicit(pairs->worst + point, memory_order_relaxed);
    uint64_t *edges = pairs->edges + (size_t)point * pairs->width;
    bool locked = false;
    for (uint32_t first = 0; first < count; first += LEAF_ROWS) {
        uint64_t near = pairs->points.job->kernel->rows_within(
            distances + first, bits_float(LESSER(worst, (uint32_t)INT32_MAX)));
        for (near &= low_bits(count - first); near;) {
            uint32_t other = first + take_bit(&near);
            if (group[other] == point) continue;
            for (; !locked && atomic_flag_test_and_set_explicit(pairs->locks + point, memory_order_acquire);)
                sched_yield();
            locked = true;
            insert_edge(edges, pairs->width,
                        (uint64_t)float_bits(distances[other]) << 32 | (uint64_t)group[other] << 1 | 1);
        }
    }
    if (!locked) return;
    atomic_store_explicit(pairs->worst + point, (uint32_t)(edges[pairs->width - 1] >> 32),
                          memory_order_relaxed);
    atomic_flag_clear_explicit(pairs->locks + point, memory_order_release);
}

void pairs_introduce(Pairs *pairs, uint32_t worker, const uint32_t *group, uint32_t fresh, uint32_t count) {
    float *distances = pairs->distances + (size_t)worker * MAX_GROUP * MAX_GROUP;
    for (uint32_t i = 0; i < count; i++)
        for (size_t at = 0; at < pairs->width; at += CACHE_LINE / sizeof(uint64_t))
            __builtin_prefetch(pairs->edges + (size_t)group[i] * pairs->width + at);
    if (pairs->code_size)
        measure_codes(pairs, group, fresh, count, distances);
    else
        measure_floats(pairs, worker, group, fresh, count, distances);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < LESSER(i, fresh); j++)
            distances[i * MAX_GROUP + j] = distances[j * MAX_GROUP + i];
        offer_edges(pairs, group[i], group, distances + i * MAX_GROUP, i < fresh ? count : fresh);
    }
}
