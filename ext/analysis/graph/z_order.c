#include "analysis/graph/z_order.h"

#include "base/hash.h"
#include "base/sort.h"

enum {
    KEY_BITS = 32,
    /* A sort key must hold at least one bit of each dimension. */
    MAX_CURVE_DIMENSIONS = KEY_BITS,
    /* Several to each of a curve's dimensions, so that curves differ, and far fewer than a wide point has. */
    MAX_SUMS = 4 * MAX_CURVE_DIMENSIONS,
    /* Vector instructions convert to signed integers. */
    CELL_BITS = 31,
    /* Finding a point's cells, in multiplications. */
    CELLS_COST = 8 * MAX_SUMS,
    /* A rough guess at one pass of the sort. */
    POINTS_SORTED_A_MICROSECOND = 32
};

/* A grid that reaches no farther than this many spacings still has thousands of cells to each. */
static const double most_spacings_in_reach = 0x1p16;
/* Stands in for the reach of points that are all equal. */
static const double least_reach = 1e-30;

static void take_curve_arrays(Arena *arena, void *owner) {
    ZOrder *curve = owner;
    size_t count = curve->points->count;
    TAKE(arena, curve->sum_groups, curve->points->space.dimensions);
    TAKE(arena, curve->sum_signs, curve->points->space.dimensions);
    TAKE(arena, curve->sums, count * curve->sum_count);
    TAKE(arena, curve->cells, count * curve->curve_dimensions);
    TAKE(arena, curve->order, count);
    TAKE(arena, curve->spare, count);
}

void z_order_free(ZOrder *curve) {
    arena_free(&curve->arena);
}

/* Deals dimensions into groups of equal size. Random signs keep correlated ones from all summing alike. */
static void deal_groups(uint64_t *random, uint32_t dimensions, uint32_t group_count, uint32_t *groups,
                        float *signs) {
    for (uint32_t i = 0; i < dimensions; i++) {
        uint32_t other = random_below(random, i + 1);
        groups[i] = other == i ? 0 : groups[other];
        groups[other] = i % group_count;
        signs[i] = random_below(random, 2) ? 1 : -1;
    }
}

Status z_order_create(ZOrder *curve, const Points *points) {
    uint32_t dimensions = points->space.dimensions;
    *curve = (ZOrder){.points = points,
                      .sum_count = LESSER(dimensions, (uint32_t)MAX_SUMS),
                      .curve_dimensions = LESSER(dimensions, (uint32_t)MAX_CURVE_DIMENSIONS)};
    TRY(arena_create(&curve->arena, take_curve_arrays, curve));
    deal_groups(&curve->random, dimensions, curve->sum_count, curve->sum_groups, curve->sum_signs);
    return STATUS_OK;
}

void z_order_take(const ZOrder *curve, uint32_t point, const double *coordinates) {
    const Space *space = &curve->points->space;
    float *sums = memset(curve->sums + (size_t)point * curve->sum_count, 0, curve->sum_count * sizeof *sums);
    for (uint32_t i = 0; i < space->numeric; i++)
        sums[curve->sum_groups[i]] += curve->sum_signs[i] * (float)coordinates[i];
    /* A category becomes a random place within its weight. */
    for (uint32_t i = space->numeric; i < space->dimensions; i++)
        sums[curve->sum_groups[i]] += (float)random_fraction(&(uint64_t){(uint64_t)coordinates[i]}) *
                                      (space->squared ? sqrtf(space->penalties[i]) : space->penalties[i]);
}

typedef struct Projection {
    ZOrder *curve;
    uint32_t groups[MAX_SUMS];
    float signs[MAX_SUMS];
    double shifts[MAX_CURVE_DIMENSIONS], cells_a_unit;
    bool wraps; /* some points lie beyond the grid */
} Projection;

static void project(const Projection *projection, uint32_t point, float *place) {
    const ZOrder *curve = projection->curve;
    const float *sums = curve->sums + (size_t)point * curve->sum_count;
    memset(place, 0, MAX_CURVE_DIMENSIONS * sizeof *place);
    for (uint32_t i = 0; i < curve->sum_count; i++)
        place[projection->groups[i]] += projection->signs[i] * sums[i];
}

/*
 * One scale for all dimensions keeps the space's shape. The grid is twice the points' extent, to leave room
 * to shift. If wild values would leave most points in one cell, it is finer, and repeats.
 */
static void lay_grid(Projection *projection) {
    ZOrder *curve = projection->curve;
    size_t sums = curve->greatest_sum > 0 ? 0 : (size_t)curve->points->count * curve->sum_count;
    for (size_t i = 0; i < sums; i++)
        curve->greatest_sum = GREATER(fabsf(curve->sums[i]), curve->greatest_sum);
    double extent = (double)curve->greatest_sum * divide_up(curve->sum_count, curve->curve_dimensions);
    double useful = curve->points->spacing / curve->points->unit * most_spacings_in_reach;
    double reach = least_reach + LESSER(extent, useful);
    projection->wraps = useful < extent;
    projection->cells_a_unit = (double)low_bits(CELL_BITS) / (4 * reach);
    for (uint32_t i = 0; i < curve->curve_dimensions; i++)
        projection->shifts[i] = reach * (1 + 2 * random_fraction(&curve->random));
}

static Status find_cells(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const Projection *projection = context;
    const ZOrder *curve = projection->curve;
    for (uint32_t point = begin; point < end; point++) {
        float place[MAX_CURVE_DIMENSIONS];
        project(projection, point, place);
        uint32_t *cells = curve->cells + (size_t)point * curve->curve_dimensions;
        for (uint32_t i = 0; i < curve->curve_dimensions; i++) {
            double cell = (place[i] + projection->shifts[i]) * projection->cells_a_unit;
            if (projection->wraps) cell = fmod(fabs(cell), INT32_MAX);
            cells[i] = (uint32_t)(int32_t)CLAMP(cell, 0, INT32_MAX);
        }
        curve->order[point] = point;
    }
    return STATUS_OK;
}

/* A Z value has up to a thousand bits. A pass sorts by the next few, only where those before are equal. */
static void sort_runs(const ZOrder *curve, int top_bit, int bits, uint64_t *order, uint32_t count) {
    uint32_t dimensions = curve->curve_dimensions;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *cells = curve->cells + (size_t)word_index(order[i]) * dimensions;
        uint32_t key = 0;
        for (int bit = top_bit; bit > top_bit - bits && bit >= 0; bit--)
            for (uint32_t d = 0; d < dimensions; d++) key = key << 1 | (cells[d] >> bit & 1);
        order[i] = pack_word(key, word_index(order[i]));
    }
    sort_by_key(order, curve->spare, count);
}

/* Sorts the runs longer than the window, and gives each new run its own key. False if there were none. */
static bool refine_order(const ZOrder *curve, int top_bit, int bits, uint32_t window) {
    uint64_t *order = curve->order;
    uint32_t count = curve->points->count;
    bool refined = false;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && word_key(order[end]) == word_key(order[first])) end++;
        if (end - first > window) {
            sort_runs(curve, top_bit, bits, order + first, end - first);
            refined = true;
        }
        for (uint32_t i = first, run = first, key = word_key(order[first]); i < end; i++) {
            if (word_key(order[i]) != key) run = i;
            key = word_key(order[i]);
            order[i] = pack_word(run, word_index(order[i]));
        }
    }
    return refined;
}

Status z_order_shuffle(ZOrder *curve, uint32_t window) {
    Projection projection = {.curve = curve};
    Crew crew = points_crew(curve->points);
    deal_groups(&curve->random, curve->sum_count, curve->curve_dimensions, projection.groups,
                projection.signs);
    lay_grid(&projection);
    TRY(parallel_for(crew, curve->points->count, grain_for(CELLS_COST), find_cells, &projection));
    int bits = KEY_BITS / (int)curve->curve_dimensions;
    for (int top_bit = CELL_BITS - 1; top_bit >= 0 && refine_order(curve, top_bit, bits, window);
         top_bit -= bits)
        TRY(crew.poller->poll(crew.poller, curve->points->count / POINTS_SORTED_A_MICROSECOND));
    return STATUS_OK;
}
