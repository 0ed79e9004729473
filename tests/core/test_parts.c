// The parts of a model: moments, the quantiser, the kd order, boxes and filters.
#include "core/sample.h"

#include "base/sort.h"
#include "cmm/kd_order.h"

TEST(moments_give_the_deviation_at_any_magnitude) {
    static const double values[] = {2, 4, 4, 4, 5, 5, 7, 9};
    static const double units[] = {1, -1, 0x1p-1074, 0x1p-600, 0x1p490};
    for (int i = 0; i < 2 * COUNT(units); i++) {
        Moments moments = {0};
        double unit = units[i / 2], offset = i % 2 && fabs(unit) == 1 ? 1e15 : 0;
        for (int j = 0; j < COUNT(values); j++) moments_add(&moments, offset + values[j] * unit, 1);
        ck_assert_double_eq(moments_deviation(&moments), 2 * fabs(unit));
    }
}

TEST(moments_forget_what_was_taken_away) {
    uint64_t random = 1;
    Moments plain = {0}, churned = {0};
    double wild[500];
    for (int i = 0; i < COUNT(wild); i++) {
        double value = random_fraction(&random);
        wild[i] = ldexp(random_fraction(&random) - 0.5, (int)random_below(&random, 1500) - 1010);
        moments_add(&plain, value, 1);
        moments_add(&churned, wild[i], 1);
        moments_add(&churned, value, 1);
    }
    for (int i = 0; i < COUNT(wild); i++) moments_add(&churned, wild[i], -1);
    ck_assert_double_eq(moments_deviation(&churned), moments_deviation(&plain));
    ck_assert_double_eq_tol(moments_deviation(&plain), sqrt(1.0 / 12), 0.02);
}

TEST_EACH(bins_hold_equal_counts_and_codes_follow_them, 4) {
    static const uint32_t bins[] = {2, 20, 63, 200};
    Sample *sample = sample_create((Recipe){.shapes = "uotk", 1000, .bins = bins[_i]}, 2);
    Model *model = sample_build(sample, WHOLE_CACHE);
    const Quantiser *quantiser = &model->quantiser;
    for (uint32_t attribute = 0; attribute < 2; attribute++) {
        uint32_t counts[MAX_BINS] = {0};
        for (uint32_t slot = 0; slot < 1000; slot++) {
            double value = row_value(&model->layout, cache_row(model, slot), attribute);
            uint32_t bin =
                quantiser_bin(quantiser, attribute, quantiser_coordinate(quantiser, attribute, value));
            counts[bin]++;
            REQUIRE(model_codes(model, slot)[(size_t)attribute * LEAF_ROWS] ==
                        quantiser_bin_code(quantiser, attribute, bin),
                    "slot %u is not under its bin's code", slot);
        }
        for (uint32_t bin = 0; bin < bins[_i]; bin++)
            REQUIRE(fabs(counts[bin] - 1000.0 / bins[_i]) <= 3, "bin %u of %u has %u", bin, attribute,
                    counts[bin]);
    }
    // Equal values share a bin.
    ck_assert_uint_eq(quantiser->bin_count[2], LESSER(bins[_i], 5));
    ck_assert_uint_eq(quantiser->bin_count[3], 1);
    ck_assert(quantiser_coordinate(quantiser, 0, NAN) == INFINITY);
    ck_assert(quantiser_coordinate(quantiser, 0, -MAX_MAGNITUDE) == (float)-MAX_COORDINATE);
    model_release(model);
}

// With one axis that matters, every split is on it, so leaves come in its order.
TEST_EACH(the_kd_order_splits_the_widest_axis_between_leaves, 5) {
    static const uint32_t counts[] = {1, 65, 1025, 16385, 40000};
    uint32_t count = counts[_i];
    uint64_t random = 3, *order = ALLOCATE(uint64_t, count);
    float *narrow = ALLOCATE(float, count), *wide = ALLOCATE(float, count);
    bool *seen = ALLOCATE(bool, count);
    for (uint32_t i = 0; i < count; i++) {
        narrow[i] = (float)random_fraction(&random) * 100;
        wide[i] = (float)random_fraction(&random);
    }
    MUST(kd_order((Axis[]){{narrow, 1e-9, false}, {wide, 1, false}}, 2, order, count, (Crew){.threads = 2}));
    float floor = 0, greatest = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = word_index(order[i]);
        if (i % LEAF_ROWS == 0) floor = greatest;
        REQUIRE(row < count && !seen[row] && wide[row] >= floor, "position %u has row %u", i, row);
        seen[row] = true;
        greatest = fmaxf(wide[row], greatest);
    }
}

static void take_boxes(Arena *arena, void *boxes) {
    boxes_take(boxes, 2, 300, arena);
}

TEST(boxes_widen_to_hold_rows_and_leave_out_gaps) {
    Arena arena;
    Boxes boxes = {.axes = {0, 1}};
    MUST(arena_create(&arena, take_boxes, &boxes));
    ck_assert_uint_eq(boxes.level_count, 3);
    boxes_widen_leaf(&boxes, 277, (float[]){1, 5});
    boxes_widen_leaf(&boxes, 277, (float[]){3, INFINITY});
    boxes_lift(&boxes, 277);
    ck_assert(boxes_hold(&boxes, 277, (float[]){2, 5}) && boxes_hold(&boxes, 277, (float[]){INFINITY, 5}));
    ck_assert(!boxes_hold(&boxes, 277, (float[]){2, 6}) && !boxes_hold(&boxes, 277, (float[]){0, 5}));
    ck_assert(!boxes_hold(&boxes, 276, (float[]){2, 5}));
    for (uint32_t level = 0, box = 277; level < 3; level++, box /= FANOUT) {
        ck_assert(boxes_low(&boxes, level, box, 0)[0] == 1 && boxes_low(&boxes, level, box, 0)[FANOUT] == 3);
        ck_assert(boxes_low(&boxes, level, box - 1, 0)[0] == INFINITY);
    }
    arena_free(&arena);
}

static void expect_filter(const Filter *filter, const bool *chosen, uint32_t slots) {
    uint32_t count = 0, next = NO_SLOT;
    ck_assert_uint_eq(filter_next(filter, slots), NO_SLOT);
    for (uint32_t slot = slots; slot--;) {
        count += chosen[slot];
        if (chosen[slot]) next = slot;
        REQUIRE(filter_passes(filter, slot) == chosen[slot] && filter_next(filter, slot) == next, "slot %u",
                slot);
    }
    ck_assert_uint_eq(filter->count, count);
}

// One filter serves models of one, two and three levels, and is emptied between uses.
TEST(a_filter_is_a_set_of_slots) {
    static const uint32_t rows[] = {0, 750, 1000, 20000, 20000}, additions[] = {3000, 1, 0, 40};
    const Sample *sample = sample_create((Recipe){.shapes = "u"}, 0);
    uint64_t random = 4;
    Filter filter = {0};
    for (int i = 0; i < COUNT(rows) * COUNT(additions); i++) {
        Model *model = NULL;
        MUST(model_create(&sample->layout, rows[i / COUNT(additions)], &model));
        MUST(filter_reset(&filter, model));
        uint32_t slots = model->leaf_capacity * LEAF_ROWS;
        bool *chosen = ALLOCATE(bool, slots);
        for (uint32_t added = 0; added < additions[i % COUNT(additions)]; added++) {
            uint32_t slot = added == 1 ? slots - 1 : random_below(&random, slots);
            filter_add(&filter, slot);
            chosen[slot] = true;
        }
        expect_filter(&filter, chosen, slots);
        model_release(model);
    }
    filter_free(&filter);
}
