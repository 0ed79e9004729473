// What a model keeps of its columns, against sorting each column afresh, as rows come and go.
#include "core/sample.h"

#include "cmm/place.h"
#include "cmm/scales.h"
#include "cmm/typical.h"
#include "cmm/update.h"

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static uint32_t sorted_values(const Sample *sample, uint32_t attribute, double *values) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < sample->capacity; i++) {
        values[count] = row_value(&sample->layout, sample_row(sample, i), attribute);
        count += sample->present[i] && !isnan(values[count]);
    }
    qsort(values, count, sizeof *values, compare_doubles);
    return count;
}

static void expect_typical(Typical found, const double *values, uint32_t count) {
    Moments moments = {0};
    for (uint32_t i = 0; i < count; i++) moments_add(&moments, values[i], 1);
    Typical exact = {moments_mean(&moments), moments_deviation(&moments)};
    if (exact.deviation == 0) {
        REQUIRE(found.deviation == 0 && fabs(found.mean - *values) <= fabs(*values) * 1e-15, "a constant");
        return;
    }
    Typical expected = count > MOST_UNROUNDED_VALUES ? typical_rounded(exact) : exact;
    REQUIRE(found.mean == expected.mean && found.deviation == expected.deviation, "%a and %a, for %a and %a",
            found.mean, found.deviation, expected.mean, expected.deviation);
    REQUIRE(fabs(found.mean - exact.mean) + fabs(found.deviation - exact.deviation) < exact.deviation / 60,
            "rounded too far");
}

// Returns how many of its values are wild.
static uint32_t expect_column(const Sample *sample, const Model *model, const Column *column) {
    double *values = malloc((size_t)column->width * sample->capacity * sizeof *values), span = 0;
    uint32_t count = 0, skipped = 0, wild = 0;
    for (uint32_t axis = 0; axis < column->width; axis++) {
        double *own = values + (size_t)axis * sample->capacity;
        count = sorted_values(sample, column->first + axis, own);
        skipped = GREATER(count / 100, 1);
        if (count >= 10 && column->traits.scaled) span = fmax(own[count - 1 - skipped] - own[skipped], span);
    }
    REQUIRE(count == model_value_count(model, column), "the values are miscounted");
    for (uint32_t axis = 0; axis < column->width && count; axis++) {
        const double *own = values + (size_t)axis * sample->capacity;
        const Profile *profile = model->profiles + column->first + axis;
        uint32_t first = 0, end = count;
        while (span > 0 && own[skipped] - own[first] > 3 * span) first++;
        while (span > 0 && own[end - 1] - own[count - 1 - skipped] > 3 * span) end--;
        wild += first + count - end;
        REQUIRE(profile->wild[SIDE_LOW] == first && profile->wild[SIDE_HIGH] == count - end, "wild counts");
        REQUIRE(!column->traits.scaled ||
                    (-profile->tame[SIDE_LOW] == own[first] && profile->tame[SIDE_HIGH] == own[end - 1]),
                "the tame range");
        if (typical_is_wanted(model, column, TYPICAL_OF_NUMBERS_TOO))
            expect_typical(profile->typical, own + first, end - first);
    }
    free(values);
    return wild;
}

static uint32_t expect_statistics(Sample *sample, Model *model) {
    MUST(model_settle(model, &sample->source));
    MUST(typical_settle(model, &sample->source, TYPICAL_OF_NUMBERS_TOO));
    expect_no_flaw(model);
    uint32_t wild = 0;
    for (uint32_t c = 0; c < model->layout.column_count; c++)
        wild += expect_column(sample, model, model->layout.columns + c);
    return wild;
}

static void put(Sample *sample, Model *model, uint32_t position, bool present) {
    sample->present[position] = present;
    MUST(model_put(model, sample_id(position), present ? sample_row(sample, position) : NULL));
}

// Most writes take a row from a tail, or put a new extreme in one.
static void write_near_an_end(Sample *sample, Model *model) {
    uint64_t *random = &sample->random;
    uint32_t attribute = random_below(random, model->layout.scalars), choice = random_below(random, 4);
    uint32_t position = random_below(random, sample->capacity);
    const Tail *tail = model->profiles[attribute].tails + random_below(random, SIDES);
    if (choice == 0 && tail->count)
        position = sample_position(model->ids[tail->listed[random_below(random, tail->count)].slot]);
    double *row = sample_row(sample, position);
    sample_random_row(sample, row);
    if (choice == 1) row[attribute] = (row[attribute] - 0.5) * (1 + random_below(random, 12));
    put(sample, model, position, random_below(random, 4));
}

static const Recipe recipes[] = {
    {.shapes = "uEt", 8},
    {.shapes = "UHEZKTSB", 190},
    {.shapes = "hQDz", 700, .bins = 2},
    {.shapes = "UHEZOs", 5150, .bins = 63},
    {.shapes = "eVQ", 6000, .bins = 200},
};

// With its values in memory, with none, and after a trip through its bytes.
TEST_EACH(wild_values_means_and_deviations_follow_any_history, 3 * COUNT(recipes)) {
    Sample *sample = sample_create(recipes[_i / 3], (uint64_t)_i);
    Model *model = sample_build(sample, _i % 3 == 1 ? 0 : WHOLE_CACHE);
    if (_i % 3 == 2) {
        Stored stored = store_model(model);
        model_release(model);
        MUST(load_model(&sample->layout, stored, &model));
    }
    uint32_t wild = expect_statistics(sample, model);
    int batch = recipes[_i / 3].rows < 1000 ? 1 : 15;
    for (int written = 0; written < 240; wild += expect_statistics(sample, model))
        for (int i = 1 + (int)random_below(&sample->random, 3 * (uint32_t)batch); i; i--, written++)
            if (model_has_room(model)) write_near_an_end(sample, model);
    ck_assert_uint_gt(wild, 0);
    model_release(model);
}

TEST(a_sliding_window_of_rising_values_stays_exact) {
    Sample *sample = sample_create((Recipe){.shapes = "uU", 400}, 1);
    for (uint32_t i = 0; i < sample->capacity; i++) *(double *)sample_row(sample, i) = pow(1.2, i);
    Model *model = sample_build(sample, 0);
    for (uint32_t i = 0; i < 190; i++) {
        put(sample, model, i, false);
        put(sample, model, 400 + i, true);
        if (i % 19 == 0) expect_statistics(sample, model);
    }
    model_release(model);
}

TEST_EACH(a_few_writes_to_a_stored_model_need_no_scan, 3) {
    static const char *const shapes[] = {"uu", "HU", "zu"};
    Sample *sample = sample_create((Recipe){.shapes = shapes[_i], 20000, .bins = 63}, 2);
    Model *model = sample_build(sample, WHOLE_CACHE);
    Stored stored = store_model(model);
    model_release(model);
    MUST(load_model(&sample->layout, stored, &model));
    sample->scans = 0;
    static const double firsts[] = {0.5, NAN, 1e30, -4000};
    for (uint32_t i = 0; i < COUNT(firsts); i++) {
        ((double *)sample_row(sample, i))[1] = firsts[i];
        put(sample, model, i, true);
        MUST(model_settle(model, &sample->source));
    }
    ck_assert_uint_eq(sample->scans, 0);
    ck_assert_uint_ge(expect_statistics(sample, model), 2);
    model_release(model);
}

TEST(a_mean_is_exact_whatever_cancels) {
    Moments moments = {0};
    static const double values[] = {1e150, -3, -1e150, 0.5, 1e-300, -1e-300, -0.5, -5};
    for (int i = 0; i < COUNT(values); i++) moments_add(&moments, values[i], 1);
    ck_assert_double_eq(moments_mean(&moments), -1);
}

static double arc(double latitude, double longitude, double other_latitude, double other_longitude) {
    double a[PLACE_AXES], b[PLACE_AXES];
    place_from_degrees(latitude, longitude, a);
    place_from_degrees(other_latitude, other_longitude, b);
    ck_assert_double_eq_tol(place_latitude(a), latitude, 1e-12);
    return place_arc(a, b);
}

TEST(arcs_are_right_at_the_poles_the_date_line_and_the_antipode) {
    double degree = EARTH_RADIUS_KM * M_PI / 180;
    ck_assert_double_eq(arc(90, 0, 90, 123), 0);
    ck_assert_double_eq(arc(12, 180, 12, -180), 0);
    ck_assert_double_eq(arc(12, 350.5, 12, -9.5), 0);
    ck_assert_double_eq_tol(arc(0, 179.5, 0, -179.5), degree, 1e-10);
    ck_assert_double_eq_tol(arc(89, 0, 89, 180), 2 * degree, 1e-10);
    ck_assert_double_eq_tol(arc(50, 7, 50.0000001, 7), 1e-7 * degree, 1e-11);
    ck_assert_double_eq_tol(arc(30, 20, -30.0000001, -160), (180 - 1e-7) * degree, 1e-10);
}
