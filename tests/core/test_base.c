// Sorting, selection, hashes, memory and threads.
#include "core/sample.h"

#include "base/sort.h"

#include <stdatomic.h>

static const uint32_t sizes[] = {0, 1, 2, 3, 7, 8, 95, 96, 257, 2047, 2048, 20000};

static int compare_words(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

// Indexes ascend, so sorting whole words is a stable sort by key.
static uint64_t *random_words(uint64_t *random, uint32_t count, uint32_t key_mask) {
    uint64_t *words = ALLOCATE(uint64_t, count);
    for (uint32_t i = 0; i < count; i++) words[i] = pack_word((uint32_t)random_word(random) & key_mask, i);
    return words;
}

static uint64_t *sorted_copy(const uint64_t *words, uint32_t count) {
    uint64_t *sorted = memcpy(ALLOCATE(uint64_t, count), words, count * sizeof *words);
    qsort(sorted, count, sizeof *sorted, compare_words);
    return sorted;
}

TEST(sorting_by_key_is_stable) {
    static const uint32_t masks[] = {0, 3, 0xff00, 0xff00ff00, 0xffffff, UINT32_MAX};
    uint64_t random = 1;
    for (int i = 0; i < COUNT(sizes) * COUNT(masks); i++) {
        uint32_t count = sizes[i / COUNT(masks)];
        uint64_t *words = random_words(&random, count, masks[i % COUNT(masks)]);
        const uint64_t *expected = sorted_copy(words, count);
        sort_by_key(words, ALLOCATE(uint64_t, count), count);
        ck_assert_mem_eq(words, expected, count * sizeof *words);
    }
}

TEST(selection_moves_the_least_to_the_front) {
    uint64_t random = 2;
    for (int i = 0; i < COUNT(sizes) * 6; i++) {
        uint32_t count = sizes[i / 6], rank = i % 6 == 0 ? count : random_below(&random, count + 1);
        uint64_t *words = random_words(&random, count, i % 2 ? 1 : UINT32_MAX);
        const uint64_t *expected = sorted_copy(words, count);
        select_least(words, count, rank);
        ck_assert_mem_eq(sorted_copy(words, rank), expected, rank * sizeof *words);
        ck_assert_mem_eq(sorted_copy(words, count), expected, count * sizeof *words);
    }
}

TEST(a_median_sample_ignores_gaps_and_late_values) {
    MedianSample sample = {0};
    median_sample_add(&sample, NAN);
    ck_assert_double_eq(median_of(&sample, -1), -1);
    for (int i = 0; i < 100; i++)
        median_sample_add(&sample, i < MEDIAN_SAMPLE ? i * 7 % MEDIAN_SAMPLE : -1e9);
    ck_assert_double_eq(median_of(&sample, -1), 16);
}

TEST(ranks_of_floats_sort_as_they_do) {
    static const float ascending[] = {-INFINITY, -1e30F, -1, -1e-44F, -0.0F, 0, 1e-44F, 1, 1e30F, INFINITY};
    for (int i = 0; i < COUNT(ascending); i++) {
        ck_assert_uint_eq(float_bits(rank_float(float_rank(ascending[i]))), float_bits(ascending[i]));
        if (i) ck_assert_uint_lt(float_rank(ascending[i - 1]), float_rank(ascending[i]));
    }
}

// Stored files hold these hashes, so they can never change.
TEST(hashes_are_those_of_the_stored_format) {
    static const struct {
        size_t size;
        uint64_t seed, hash;
    } fixtures[] = {
        {0, 0, 0x0000000000000000U},  {1, 7, 0xb78b9f38a670e787U},  {8, 0, 0xa578eef76df0b220U},
        {31, 7, 0x94dbb11128515f4bU}, {32, 0, 0x1140c165059d29ceU}, {100, 7, 0xc8dac6e91d40f6fbU},
    };
    uint8_t bytes[100];
    for (int i = 0; i < COUNT(bytes); i++) bytes[i] = (uint8_t)(i * 37 + 1);
    for (int i = 0; i < COUNT(fixtures); i++)
        ck_assert_uint_eq(hash_bytes(bytes, fixtures[i].size, fixtures[i].seed), fixtures[i].hash);
    // SplitMix64's first output from a seed of 0.
    ck_assert_uint_eq(random_word(&(uint64_t){0}), 0xe220a8397b1dcdafU);
}

typedef struct {
    size_t count;
    uint8_t *bytes;
    double *numbers;
} Arrays;

static void take_arrays(Arena *arena, void *owner) {
    Arrays *arrays = owner;
    TAKE(arena, arrays->bytes, 65);
    TAKE(arena, arrays->numbers, arrays->count);
}

TEST(an_arena_gives_aligned_arrays_that_do_not_overlap) {
    Arena arena;
    Arrays arrays = {.count = 9};
    MUST(arena_create(&arena, take_arrays, &arrays));
    ck_assert_uint_eq((uintptr_t)arrays.bytes % CACHE_LINE, 0);
    ck_assert_ptr_eq(arrays.numbers, arrays.bytes + 128);
    ck_assert_uint_eq(arena.size, 256);
    arena_free(&arena);
}

TEST(sizes_that_would_wrap_round_are_refused) {
    Arena arena;
    ck_assert_int_eq(arena_create(&arena, take_arrays, &(Arrays){.count = SIZE_MAX / 8 + 2}),
                     STATUS_NO_MEMORY);
    double *items = NULL;
    size_t capacity = 0;
    MUST(RESERVE(items, capacity, 1));
    items[0] = 5;
    ck_assert_int_eq(RESERVE(items, capacity, SIZE_MAX / 8 + 2), STATUS_NO_MEMORY);
    MUST(RESERVE(items, capacity, 1000));
    ck_assert(capacity >= 1000 && items[0] == 5);
    free(items);
}

typedef struct {
    atomic_int visits[1000];
    uint32_t failing;
} Tally;

static Status tally_piece(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    Tally *tally = context;
    for (uint32_t i = begin; i < end; i++) tally->visits[i]++;
    return begin == tally->failing || worker >= 3 ? STATUS_REFUSED : STATUS_OK;
}

TEST(a_parallel_loop_covers_each_item_once_or_fails) {
    Tally tally = {.failing = UINT32_MAX};
    MUST(parallel_for((Crew){.threads = 3}, 1000, 7, tally_piece, &tally));
    for (int i = 0; i < 1000; i++) REQUIRE(tally.visits[i] == 1, "item %d", i);
    tally.failing = 70;
    ck_assert_int_eq(parallel_for((Crew){.threads = 1}, 1000, 7, tally_piece, &tally), STATUS_REFUSED);
    ck_assert(tally.visits[76] == 2 && tally.visits[77] == 1);
}
