// Every kernel of this CPU returns the scalar kernel's bits, and fast-scan those of a plain loop.
#include "core/sample.h"

enum { ROUNDS = 60, MOST_TERMS = 80, MOST_ELEMENTS = 400 };

typedef void Trial(const Kernel *kernel, uint64_t random, void *results);

// Gives each kernel the same seeds, and `size` zeroed bytes for its results.
static void expect_same_results(Trial *trial, size_t size) {
    for (uint64_t round = 0; round < ROUNDS; round++) {
        void *expected = scratch_alloc(1, size);
        trial(kernel_scalar(), round, expected);
        for (size_t i = 0; kernel_available(i) != kernel_scalar(); i++) {
            void *results = scratch_alloc(1, size);
            trial(kernel_available(i), round, results);
            REQUIRE(!memcmp(results, expected, size), "%s differs in round %d", kernel_available(i)->name,
                    (int)round);
        }
    }
}

static uint8_t *random_bytes(uint64_t *random, size_t count, uint32_t limit) {
    uint8_t *bytes = ALLOCATE(uint8_t, count);
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)random_below(random, limit);
    return bytes;
}

// One in twenty is `odd`.
static float *random_floats(uint64_t *random, size_t count, float odd) {
    float *values = ALLOCATE(float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = random_below(random, 20) ? (float)(4 * random_fraction(random) - 2) : odd;
    return values;
}

static double *random_doubles(uint64_t *random, size_t count, double odd) {
    double *values = ALLOCATE(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = random_below(random, 20) ? 0.1 + random_fraction(random) : odd;
    return values;
}

static uint32_t plain_sum(const LookupTable *table, const uint8_t *codes, size_t leaf, size_t row) {
    uint32_t sum = 0;
    for (size_t i = 0; i < table->attributes; i++) {
        const uint8_t *entries = table->entries + i * MAX_CODES;
        uint8_t code = codes[(leaf * table->attributes + i) * LEAF_ROWS + row];
        sum += table->code_span == CODES_4BIT
                   ? (uint32_t)LESSER(entries[code % 16] + entries[16 + code / 16], UINT8_MAX)
                   : entries[code];
    }
    return sum;
}

static void expect_scan(const Kernel *kernel, const LookupTable *table, const uint8_t *codes,
                        uint64_t leaves) {
    uint64_t hits[FANOUT], expected = 0;
    uint64_t found = kernel->fast_scan(table, codes, leaves, hits);
    while (leaves) {
        uint32_t leaf = take_bit(&leaves);
        uint64_t rows = 0;
        for (size_t row = 0; row < LEAF_ROWS; row++)
            rows |= (uint64_t)(plain_sum(table, codes, leaf, row) <= table->limit) << row;
        REQUIRE(hits[leaf] == rows, "%s, span %u, leaf %u", kernel->name, table->code_span, leaf);
        expected |= (uint64_t)(rows != 0) << leaf;
    }
    REQUIRE(found == expected, "%s names the wrong leaves", kernel->name);
}

TEST_EACH(fast_scan_finds_the_rows_whose_sums_are_within_the_limit, 2) {
    static const uint32_t spans[] = {CODES_4BIT, 1, 16, 17, 32, 33, 48, 49, 64};
    uint64_t random = 1;
    for (int round = 0; round < 6 * COUNT(spans); round++) {
        // A wide table of over 514 attributes saturates its sums.
        uint32_t attributes = 1 + random_below(&random, !_i ? MAX_NARROW : round % 5 ? 100 : 600);
        uint32_t span = spans[round % COUNT(spans)], *order = ALLOCATE(uint32_t, attributes + LOOK_AHEAD);
        for (uint32_t i = 0; i < attributes; i++) order[i] = attributes - 1 - i;
        const uint8_t *codes =
            random_bytes(&random, (size_t)FANOUT * attributes * LEAF_ROWS, span ? span : 256);
        uint32_t entry_limit = _i ? 256 : LESSER(450 / attributes, 256);
        LookupTable table = {random_bytes(&random, (size_t)attributes * MAX_CODES, entry_limit),
                             order,
                             _i,
                             attributes,
                             span,
                             0};
        // The limit is some row's sum, and so among the others.
        table.limit = LESSER(plain_sum(&table, codes, 0, 0), _i ? UINT16_MAX - 1U : UINT8_MAX - 1U);
        uint64_t leaves = random_below(&random, 1 << FANOUT) | 1;
        for (size_t i = 0; kernel_available(i); i++) expect_scan(kernel_available(i), &table, codes, leaves);
    }
}

typedef struct {
    uint8_t entries[MOST_TERMS * MAX_CODES];
    int32_t keys[FANOUT], min_keys[FANOUT];
    float bounds[LEAF_ROWS];
    uint64_t within[3];
    uint32_t ranks[MOST_FEW_NEIGHBORS];
} BoundResults;

static void try_bounds(const Kernel *kernel, uint64_t random, void *to) {
    BoundResults *results = to;
    Term items[MOST_TERMS];
    Terms terms = {items, 1 + random_below(&random, MOST_TERMS), random_below(&random, 2), false};
    terms.has_gaps = random_below(&random, 2);
    for (uint32_t i = 0; i < terms.count; i++) {
        const float *values = random_floats(&random, 3, 0);
        items[i] = (Term){values[0], fabsf(values[1]), fabsf(values[2]),
                          fabsf(values[2]) / (terms.has_gaps ? 2.0F : 1.0F)};
    }
    const float *ends = random_floats(&random, (size_t)terms.count * 2 * MAX_CODES, INFINITY);
    kernel->fill_table(terms, ends, MAX_CODES, 150, results->entries);
    kernel->bound_boxes(terms, ends, results->keys);
    for (int i = 0; i < FANOUT; i++)
        results->min_keys[i] = kernel->min_key(results->keys, results->keys[i] + i % 2);
    results->within[0] = kernel->keys_within(results->keys, results->keys[5]);
    results->within[1] =
        kernel->bound_rows(terms, random_floats(&random, (size_t)terms.count * LEAF_ROWS, NAN),
                           (float)terms.count * 0.6F, results->bounds);
    results->within[2] = kernel->rows_within(results->bounds, results->bounds[9]);

    uint32_t keys[MOST_FEW_NEIGHBORS], count = 1 + random_below(&random, MOST_FEW_NEIGHBORS);
    for (int i = 0; i < COUNT(keys); i++) keys[i] = random_below(&random, i % 2 ? INT32_MAX : 50);
    kernel->rank_keys(keys, count, results->ranks);
    memset(results->ranks + count, 0, (MOST_FEW_NEIGHBORS - count) * sizeof(uint32_t));
}

TEST(kernels_agree_on_bounds_and_ranks) {
    expect_same_results(try_bounds, sizeof(BoundResults));
}

typedef struct {
    double scalars[2 * ROW_BATCH], vector, abandoned, products[2];
} DistanceResults;

static void try_distances(const Kernel *kernel, uint64_t random, void *to) {
    DistanceResults *results = to;
    uint32_t length = 1 + random_below(&random, MOST_ELEMENTS);
    Measure measure = {.squared = random_below(&random, 2)};
    measure.value = random_doubles(&random, length, -3);
    measure.weight = random_doubles(&random, length, 0);
    measure.scale = random_doubles(&random, length, 1e-3);
    measure.cap = random_doubles(&random, length, 9);
    measure.has_gaps = random_below(&random, 2);
    measure.gap = random_doubles(&random, length, 0);
    const void *rows[2 * ROW_BATCH];
    for (int i = 0; i < COUNT(rows); i++) rows[i] = random_doubles(&random, length, NAN);
    kernel->sum_scalars(&measure, length, rows, COUNT(rows), results->scalars);
    Elements vector = {random_floats(&random, length, 0), length, random_below(&random, 2)};
    if (vector.doubles) vector.items = random_doubles(&random, length, 0);
    results->vector = kernel->sum_vector(&measure, vector, INFINITY);
    results->abandoned = kernel->sum_vector(&measure, vector, results->vector / 2);
    REQUIRE(kernel->sum_vector(&measure, vector, results->vector) == results->vector, "stopped at the limit");
    kernel->multiply_vector(measure.value, vector, results->products);
}

TEST(kernels_agree_on_distances) {
    expect_same_results(try_distances, sizeof(DistanceResults));
}

typedef struct {
    float sums[3 * BLOCK_POINTS], lowered[3 * BLOCK_POINTS], total;
    int32_t products[CODE_TILE * CODE_TILE];
} PointResults;

static void try_points(const Kernel *kernel, uint64_t random, void *to) {
    PointResults *results = to;
    Space space = {.numeric = random_below(&random, 12)};
    space.dimensions = space.numeric + 1 + random_below(&random, 3);
    space.penalties = random_floats(&random, space.dimensions, 1);
    space.squared = random_below(&random, 2);
    space.has_gaps = random_below(&random, 2);
    const float *points =
        random_floats(&random, (size_t)space.dimensions * (3 * BLOCK_POINTS + 1), space.has_gaps ? NAN : 0);
    kernel->measure_blocks(&space, points, points + space.dimensions, 3, results->sums);
    memcpy(results->lowered, results->sums, sizeof results->sums);
    results->total =
        kernel->lower_and_sum(results->lowered, random_floats(&random, COUNT(results->sums), 1e9F), 3);

    uint32_t size = CODE_STRIDE * (1 + random_below(&random, 5));
    const uint8_t *codes[2 * CODE_TILE];
    for (int i = 0; i < COUNT(codes); i++) codes[i] = random_bytes(&random, size, 128);
    kernel->multiply_codes(codes, codes + CODE_TILE, size, results->products);
}

TEST(kernels_agree_on_points) {
    expect_same_results(try_points, sizeof(PointResults));
}
