// A model as bytes, and the audit that decides whether one that was read describes its source.
#include "core/sample.h"

#include "cmm/audit.h"
#include "cmm/scales.h"

static Stored build_and_store(Sample *sample) {
    Model *model = sample_build(sample, WHOLE_CACHE);
    Stored stored = store_model(model);
    model_release(model);
    return stored;
}

static Model *load_settled(Sample *sample, Stored stored) {
    Model *model = NULL;
    MUST(load_model(&sample->layout, stored, &model));
    MUST(model_settle(model, &sample->source));
    return model;
}

static void expect_exact_searches(Sample *sample, const Model *model, int count) {
    Searcher searcher;
    MUST(searcher_create(&searcher, model, kernel_available(0), &sample->source));
    for (int i = 0; i < count; i++) {
        sample_aim(sample, &searcher.probe);
        Request request = request_for(1 + random_below(&sample->random, 20), NO_SLOT);
        expect_brute_force(sample, &searcher, &request);
    }
    searcher_free(&searcher);
}

// Whether the audit agrees. If it does, the model must be sound and its searches exact.
static bool passes_audit(Sample *sample, Model *model, uint64_t budget) {
    bool agrees = false;
    MUST(model_audit(model, &sample->source, budget, &agrees));
    if (agrees) {
        MUST(model_settle(model, &sample->source));
        expect_no_flaw(model);
        expect_exact_searches(sample, model, 2);
    }
    model_release(model);
    return agrees;
}

static const Recipe stored_recipes[] = {
    {.shapes = "u", 0},
    {.shapes = "USTKOBC", 64, L1, NORMALIZE_ZSCORE},
    {.shapes = "uVc", 1500, .bins = 1024},
    {.shapes = "W", 300, COSINE},
    {.shapes = "HEZQDV", 5500},
    {.shapes = "ut", 17000, .bins = 2},
};

TEST_EACH(a_model_comes_back_from_its_bytes, COUNT(stored_recipes)) {
    Sample *sample = sample_create(stored_recipes[_i], (uint64_t)_i);
    Stored stored = build_and_store(sample);
    Model *model = load_settled(sample, stored);
    Stored again = store_model(model);
    ck_assert(again.size == stored.size && !memcmp(again.bytes, stored.bytes, stored.size));
    expect_exact_searches(sample, model, 5);
    ck_assert(passes_audit(sample, model, WHOLE_CACHE));
    stored.size--;
    ck_assert_int_eq(load_model(&sample->layout, stored, &model), STATUS_CORRUPT);
}

static void append(Stored *stored, const void *bytes, size_t size) {
    memcpy(stored->bytes + stored->size, bytes, size);
    stored->size += size;
}

#define APPEND(stored, type, ...) append(stored, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

// Written from the drawing in format.h, for a little-endian host.
TEST(the_bytes_are_laid_out_as_documented) {
    static const double values[] = {10, 14, NAN, 12, 11};
    Sample *sample = sample_create((Recipe){.shapes = "u", COUNT(values), .bins = 2}, 0);
    memcpy(sample->rows, values, sizeof values);
    Stored expected = {ALLOCATE(uint8_t, 512), 0};
    APPEND(&expected, uint32_t, 5, 1, 2, 0, 0, 0);
    APPEND(&expected, double, 12, 0.25, 10, 14);
    APPEND(&expected, uint32_t, 0, 1);
    APPEND(&expected, double, 0);
    APPEND(&expected, uint32_t, 2);
    APPEND(&expected, float, -0.25F, INFINITY, -0.5F, 0, -0.25F, 0.5F);
    APPEND(&expected, int64_t, -100);
    APPEND(&expected, uint8_t, 1, 0, 3, 6, 9, 12);
    APPEND(&expected, float, -0.5F, 0.5F);
    append(&expected, (uint8_t[LEAF_ROWS]){0, 1, 2, 1, 0}, LEAF_ROWS);
    APPEND(&expected, uint32_t, 1, 2, 2, 1);
    APPEND(&expected, double, 12, 0.25, -0.25, 0.5625, 4, 0, 0, 0, NAN, NAN);
    for (uint32_t side = 0; side < 2; side++) {
        double extreme = side ? 14 : -10;
        APPEND(&expected, double, extreme, extreme);
        APPEND(&expected, uint32_t, 4, 0, 1);
        APPEND(&expected, double, extreme);
        APPEND(&expected, uint32_t, side);
    }
    Stored stored = build_and_store(sample);
    ck_assert_uint_eq(stored.size, expected.size);
    ck_assert_mem_eq(stored.bytes, expected.bytes, stored.size);
}

TEST(damaged_bytes_are_refused_or_fail_the_audit_or_do_no_harm) {
    Sample *sample = sample_create((Recipe){.shapes = "uTc", 150, .bins = 6}, 1);
    Stored stored = build_and_store(sample);
    int refused = 0, failed = 0, harmless = 0;
    for (size_t at = 0; at < stored.size; at++) {
        uint8_t flip = (uint8_t)(1 << random_below(&sample->random, 8));
        stored.bytes[at] ^= flip;
        Model *model = NULL;
        if (load_model(&sample->layout, stored, &model))
            refused++;
        else if (passes_audit(sample, model, WHOLE_CACHE))
            harmless++;
        else
            failed++;
        stored.bytes[at] ^= flip;
    }
    ck_assert(refused > 100 && failed > 100 && harmless > 100);
}

// Its box would hold every row, so no audit could object, but a bound would count it twice.
TEST(an_axis_taken_twice_is_refused) {
    enum { FIRST_AXIS = 20 };
    Sample *sample = sample_create((Recipe){.shapes = "w", 100}, 2);
    Stored stored = build_and_store(sample);
    memcpy(stored.bytes + FIRST_AXIS, stored.bytes + FIRST_AXIS + 4, 4);
    ck_assert_int_eq(load_model(&sample->layout, stored, &(Model *){NULL}), STATUS_CORRUPT);
}

TEST_EACH(an_audit_sees_rows_that_came_went_or_moved, 2) {
    uint64_t budget = _i ? WHOLE_CACHE : 0;
    Sample *sample = sample_create((Recipe){.shapes = "uu", 500}, 3);
    Stored stored = build_and_store(sample);
    sample->present[9] = false;
    ck_assert(!passes_audit(sample, load_settled(sample, stored), budget));
    sample->present[500] = true;
    ck_assert(!passes_audit(sample, load_settled(sample, stored), budget));
    sample->present[9] = true;
    ck_assert(!passes_audit(sample, load_settled(sample, stored), budget));
    sample->present[500] = false;
    ck_assert(passes_audit(sample, load_settled(sample, stored), budget));
    *(double *)sample_row(sample, 9) = NAN;
    ck_assert(!passes_audit(sample, load_settled(sample, stored), budget));
}

static void nudge(double *value, int ulps) {
    for (int i = 0; i < abs(ulps); i++) *value = nextafter(*value, ulps * (double)INFINITY);
}

// Each of these values is at both edges of its code's range, and an ulp moves the coordinates of all of them.
static Sample *sample_of_edges(void) {
    Sample *sample = sample_create((Recipe){.shapes = "tT", 2000}, 4);
    double *values = sample_row(sample, 0);
    for (int i = 0; i < 4000; i++) values[i] = 1e9 + values[i] / 10;
    return sample;
}

TEST_EACH(an_audit_allows_for_another_parser_and_no_more, 2) {
    uint64_t budget = _i ? WHOLE_CACHE : 0;
    Sample *sample = sample_of_edges();
    Stored stored = build_and_store(sample);
    for (uint32_t position = 0; position < 12; position++) {
        double *value = sample_row(sample, position);
        for (int ulps = -2 * PARSING_ULPS - 1; ulps <= 2 * PARSING_ULPS + 1; ulps++) {
            // The allowance is relative, so it is up to twice as many ulps.
            if (abs(ulps) > PARSING_ULPS && abs(ulps) <= 2 * PARSING_ULPS) continue;
            nudge(value, ulps);
            REQUIRE(passes_audit(sample, load_settled(sample, stored), budget) == (abs(ulps) <= PARSING_ULPS),
                    "%.17g, after %d ulps", *value, ulps);
            nudge(value, -ulps);
        }
    }
}

TEST(a_matrix_made_by_another_parser_prunes_no_neighbour) {
    Sample *sample = sample_of_edges();
    Stored stored = build_and_store(sample);
    double *values = sample_row(sample, 0);
    for (int i = 0; i < 4000; i++) nudge(values + i, i / 2 % 2 ? PARSING_ULPS : -PARSING_ULPS);
    Model *model = load_settled(sample, stored);
    expect_exact_searches(sample, model, 60);
    ck_assert(passes_audit(sample, model, WHOLE_CACHE));
}

TEST(the_allowance_for_parsers_leaves_bounds_useful) {
    Sample *sample = sample_create((Recipe){.shapes = "uuk", 5000}, 5);
    Model *model = load_settled(sample, build_and_store(sample));
    expect_exact_searches(sample, model, 10);
    ck_assert_uint_lt(sample->fetches, 5000);
    model_release(model);
}
