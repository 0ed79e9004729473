#include "analysis/graph/local_join.h"

enum {
    /* Codes are padded to CODE_STRIDE, so on fewer dimensions they save little over floats. */
    FEWEST_CODED_DIMENSIONS = CODE_STRIDE + 1,
    /* The kernels multiply a signed byte by an unsigned one, and seven bits are both. */
    GREATEST_CODE = 127,
    /* Exact searches that try whether codes are fine enough. One of them may start from an unusual row. */
    TRIAL_SEARCHES = 9,
    MOST_COARSE_TRIALS = 1,
    /* A join is taken to compare this many points with a block, and to spend this much on each one's list. */
    USUAL_FRESH_POINTS = 32,
    OFFER_COST = 64
};

/* Codes serve if neighbours' squared distances are this many times the squared error of rounding. */
static const double least_signal_to_noise = 100;
/* Stands in for the extent of points that are all equal. */
static const double least_extent = 1e-30;

void local_join_free(LocalJoin *join) {
    arena_free(&join->arena);
}

uint32_t local_join_grain(const LocalJoin *join, uint32_t joins_an_item) {
    return grain_for((uint64_t)(join->points->space.dimensions + OFFER_COST) * USUAL_FRESH_POINTS *
                     joins_an_item);
}

static Status count_coarse_trials(const LocalJoin *join, Searcher *searcher, uint32_t k, int *coarse) {
    const Points *points = join->points;
    const Nearest *nearest = &searcher->nearest;
    /* Rounding has a variance of a twelfth of a code squared, in each dimension of each of two points. */
    double noise = points->space.dimensions / 6.0;
    for (uint64_t i = 0; i < TRIAL_SEARCHES; i++) {
        Request request = request_for(k, points->slots[i * points->count / TRIAL_SEARCHES]);
        TRY(searcher_aim_at_slot(searcher, request.skip));
        TRY(search(searcher, &request));
        double distance = nearest->count ? nearest->items[nearest->count - 1].distance : 0;
        double codes = points_metric(points)->length_of(distance) / points->unit * join->codes_a_unit;
        *coarse += distance > 0 && codes * codes < noise * least_signal_to_noise;
    }
    return STATUS_OK;
}

static Status choose_codes(LocalJoin *join, uint32_t k) {
    const Points *points = join->points;
    const Space *space = &points->space;
    if (space->dimensions < FEWEST_CODED_DIMENSIONS || space->numeric < space->dimensions || !space->squared)
        return STATUS_OK;
    double widest = least_extent;
    for (uint32_t i = 0; i < space->dimensions; i++)
        widest = GREATER(points->highs[i] - points->lows[i], widest);
    join->codes_a_unit = GREATEST_CODE / widest;
    Searcher searcher;
    int coarse = 0;
    Status status = searcher_create(&searcher, points->job->model, points->job->kernel, points->job->source);
    if (!status) status = count_coarse_trials(join, &searcher, k, &coarse);
    searcher_free(&searcher);
    if (coarse <= MOST_COARSE_TRIALS)
        join->code_size = divide_up(space->dimensions, CODE_STRIDE) * CODE_STRIDE;
    return status;
}

static size_t block_floats(const LocalJoin *join) {
    return join->code_size ? 0 : join->points->threads * blocks_size(&join->points->space, MAX_GROUP);
}

static bool has_surcharges(const Points *points) {
    return points->job->model->has_gaps || points_metric(points)->unit_vectors;
}

static void take_join_arrays(Arena *arena, void *owner) {
    LocalJoin *join = owner;
    const Points *points = join->points;
    TAKE(arena, join->squares, join->code_size ? points->count : 0);
    join->codes = arena_take(arena, points->count, join->code_size);
    if (has_surcharges(points)) TAKE(arena, join->surcharges, points->count);
    TAKE(arena, join->blocks, block_floats(join));
    TAKE(arena, join->distances, (size_t)points->threads * MAX_GROUP * MAX_GROUP);
}

Status local_join_create(LocalJoin *join, Points *points, const EdgeLists *lists, uint32_t k) {
    *join = (LocalJoin){.points = points, .lists = lists};
    TRY(choose_codes(join, k));
    TRY(arena_create(&join->arena, take_join_arrays, join));
    memset(join->blocks, 0, block_floats(join) * sizeof(float));
    return join->code_size ? STATUS_OK : points_allocate(points);
}

static void encode_point(const LocalJoin *join, uint32_t point, const double *coordinates) {
    const Points *points = join->points;
    uint8_t *restrict codes = memset(join->codes + (size_t)point * join->code_size, 0, join->code_size);
    const double *lows = points->lows;
    double codes_a_unit = join->codes_a_unit;
    int32_t squares = 0;
    for (size_t i = 0, count = points->space.dimensions; i < count; i++) {
        double level = (coordinates[i] - lows[i]) * codes_a_unit + 0.5;
        int32_t code = (int32_t)CLAMP(level, 0, GREATEST_CODE);
        codes[i] = (uint8_t)code;
        squares += code * code;
    }
    join->squares[point] = squares;
}

void local_join_take(const LocalJoin *join, uint32_t point, const double *coordinates, double surcharge) {
    if (join->code_size && surcharge > 0) surcharge *= join->codes_a_unit * join->codes_a_unit;
    if (join->surcharges) join->surcharges[point] = (float)surcharge;
    if (join->code_size)
        encode_point(join, point, coordinates);
    else
        points_round(join->points, coordinates, points_at(join->points, point));
}

/* These fill distances[i][j] for i < fresh, from at least j = i + 1 on. */

static void measure_floats(const LocalJoin *join, uint32_t worker, const uint32_t *group, uint32_t fresh,
                           uint32_t count, float *distances) {
    const Points *points = join->points;
    const Space *space = &points->space;
    float *blocks = join->blocks + worker * blocks_size(space, MAX_GROUP);
    for (uint32_t i = 0; i < count; i++) blocks_place(space, blocks, i, points_at(points, group[i]));
    for (size_t i = 0; i < fresh; i++) {
        uint32_t skipped = (uint32_t)i / BLOCK_POINTS * BLOCK_POINTS;
        points->job->kernel->measure_blocks(
            space, points_at(points, group[i]), blocks + blocks_size(space, skipped),
            divide_up(count - skipped, BLOCK_POINTS), distances + i * MAX_GROUP + skipped);
    }
}

static void measure_codes(const LocalJoin *join, const uint32_t *group, uint32_t fresh, uint32_t count,
                          float *distances) {
    const uint8_t *codes[MAX_GROUP + CODE_TILE];
    int32_t squares[MAX_GROUP + CODE_TILE];
    for (uint32_t i = 0; i < count + CODE_TILE; i++) {
        uint32_t point = group[LESSER(i, count - 1)];
        codes[i] = join->codes + (size_t)point * join->code_size;
        squares[i] = join->squares[point];
    }
    for (size_t i = 0; i < fresh; i += CODE_TILE) {
        for (size_t j = i; j < count; j += CODE_TILE) {
            int32_t products[CODE_TILE][CODE_TILE];
            join->points->job->kernel->multiply_codes(codes + i, codes + j, join->code_size, products[0]);
            for (size_t a = 0; a < CODE_TILE; a++)
                for (size_t b = 0; b < CODE_TILE; b++)
                    distances[(i + a) * MAX_GROUP + j + b] =
                        (float)(squares[i + a] + squares[j + b] - 2 * products[a][b]);
        }
    }
}

/* Without these, rows with gaps would seem nearer than they are, and crowd true neighbours off the lists. */
static void add_surcharges(const LocalJoin *join, const uint32_t *group, uint32_t fresh, uint32_t count,
                           float *distances) {
    float surcharges[MAX_GROUP];
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        surcharges[i] = join->surcharges[group[i]];
        any |= surcharges[i] > 0;
    }
    for (size_t i = 0; any && i < fresh; i++)
        for (size_t j = i + 1; j < count; j++) distances[i * MAX_GROUP + j] += surcharges[i] + surcharges[j];
}

void local_join(const LocalJoin *join, uint32_t worker, const uint32_t *group, uint32_t fresh,
                uint32_t count) {
    ASSERT(fresh <= count && count <= MAX_GROUP && worker < join->points->threads);
    float *distances = join->distances + (size_t)worker * MAX_GROUP * MAX_GROUP;
    for (uint32_t i = 0; i < count; i++)
        for (size_t at = 0; at < join->lists->width; at += CACHE_LINE / sizeof(Edge))
            __builtin_prefetch(edges_of(join->lists, group[i]) + at);
    if (join->code_size)
        measure_codes(join, group, fresh, count, distances);
    else
        measure_floats(join, worker, group, fresh, count, distances);
    if (join->surcharges) add_surcharges(join, group, fresh, count, distances);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < LESSER(i, fresh); j++)
            distances[i * MAX_GROUP + j] = distances[j * MAX_GROUP + i];
        edge_lists_offer(join->lists, group[i], group, distances + i * MAX_GROUP, i < fresh ? count : fresh);
    }
}
