// Whole models: searches against brute force, histories of writes, and the checks that asserts rely on.
#include "core/sample.h"

#include "cmm/audit.h"
#include "cmm/scales.h"
#include "cmm/update.h"
#include "cmm/validate.h"
#include "search/duplicates.h"
#include "search/verify.h"

static void expect_random_request(Sample *sample, Searcher *searcher, Filter *filter) {
    const Model *model = searcher->probe.model;
    uint64_t *random = &sample->random;
    sample_aim(sample, &searcher->probe);
    Request request = request_for(1 + random_below(random, random_below(random, 3) ? 16 : 300), NO_SLOT);
    expect_brute_force(sample, searcher, &request);
    if (!searcher->nearest.count) return;

    Neighbor first = searcher->nearest.items[0],
             middle = searcher->nearest.items[searcher->nearest.count / 2];
    IdRange ids = {middle.id - 900, middle.id + 300};
    uint32_t choices = random_below(random, 32);
    if (choices & 1) request.skip = first.slot;
    if (choices & 2) request.radius = middle.distance;
    if (choices & 4) request.after = choices & 2 ? &first : &middle;
    if (choices & 8) request.ids = &ids;
    if (choices & 16) request.filter = filter;
    MUST(filter_reset(filter, model));
    for (uint32_t i = random_below(random, 500); i; i--)
        filter_add(filter, random_below(random, model->slot_count));
    expect_brute_force(sample, searcher, &request);
    ck_assert(answer_is_exact(searcher));
}

static void expect_random_requests(Sample *sample, const Model *model, int count) {
    Filter filter = {0};
    for (size_t kernel = 0; kernel_available(kernel); kernel++) {
        Searcher searcher;
        MUST(searcher_create(&searcher, model, kernel_available(kernel), &sample->source));
        for (int i = 0; i < count; i++) expect_random_request(sample, &searcher, &filter);
        searcher_free(&searcher);
    }
    filter_free(&filter);
}

// Adds, changes or removes a row. Half the time it is one that holds an extreme, and so a scale.
static void write_random_row(Sample *sample, Model *model) {
    const Extent *extent = model->extents + random_below(&sample->random, model->layout.attributes);
    uint32_t choice = random_below(&sample->random, 4),
             position = random_below(&sample->random, sample->capacity);
    uint32_t slot = choice == 0 ? extent->low_slot : choice == 1 ? extent->high_slot : NO_SLOT;
    if (slot != NO_SLOT) position = sample_position(model->ids[slot]);
    sample->present[position] = random_below(&sample->random, 3);
    sample_random_row(sample, sample_row(sample, position));
    MUST(model_put(model, sample_id(position),
                   sample->present[position] ? sample_row(sample, position) : NULL));
}

static void expect_scales_of_a_fresh_build(Sample *sample, const Model *model) {
    Model *fresh = sample_build(sample, WHOLE_CACHE);
    ck_assert_uint_eq(model->row_count, fresh->row_count);
    ck_assert_mem_eq(model->scales, fresh->scales, model->layout.attributes * sizeof(double));
    ck_assert_mem_eq(model->weights, fresh->weights, model->layout.attributes * sizeof(double));
    model_release(fresh);
}

static const struct {
    Recipe recipe;
    uint64_t budget;
    uint32_t levels;
    bool screened;
} histories[] = {
    {{.shapes = "uT", 0}, WHOLE_CACHE, 1, false},
    {{.shapes = "USTKOBC", 700, L1, NORMALIZE_ZSCORE, .weighted = true}, WHOLE_CACHE, 1, false},
    {{.shapes = "tTc", 3000, .bins = 200}, 0, 2, false},
    {{.shapes = "uVsC", 5000, L2, NORMALIZE_ZSCORE}, 300000, 2, false},
    {{.shapes = "HEPDZ", 4000, L1}, WHOLE_CACHE, 2, false},
    {{.shapes = "QhE", 3000, L2, NORMALIZE_ZSCORE}, 0, 2, false},
    {{.shapes = "W", 2500, COSINE}, WHOLE_CACHE, 2, false},
    {{.shapes = "uSb", 20000}, WHOLE_CACHE, 3, false},
    {{.shapes = "uuuuuuuuuuuuuUUtc", 30000}, WHOLE_CACHE, 3, true},
    {{.shapes = "uuuuuuuuuuuuuuuuuuuuuuuuuuuuuUtC", 16500, L1, .bins = 63}, WHOLE_CACHE, 3, true},
};

TEST_EACH(a_model_follows_any_history_of_writes, COUNT(histories)) {
    Sample *sample = sample_create(histories[_i].recipe, (uint64_t)_i);
    Model *model = sample_build(sample, histories[_i].budget);
    ck_assert_uint_eq(model->boxes.level_count, histories[_i].levels);
    ck_assert((model->cache.codes_4bit != NULL) == histories[_i].screened);
    bool small = histories[_i].levels == 1;
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 60; i++) {
            write_random_row(sample, model);
            if (small) expect_no_flaw(model);
        }
        // A copy must stand on its own.
        Model *original = model;
        MUST(model_copy(original, &model));
        model_release(original);
        bool agrees = true;
        if (scales_need_all_rows(model))
            MUST(model_audit(model, &sample->source, histories[_i].budget, &agrees));
        ck_assert(agrees);
        MUST(model_settle(model, &sample->source));
        expect_no_flaw(model);
        if (model->row_count) expect_random_requests(sample, model, small ? 8 : 2);
    }
    expect_scales_of_a_fresh_build(sample, model);
    model_release(model);
}

TEST(bounds_spare_a_large_search_nearly_all_its_distances) {
    Sample *sample = sample_create((Recipe){.shapes = "uuuuuuuuuuuuuuuu", 32000}, 1);
    Model *model = sample_build(sample, WHOLE_CACHE);
    // A build polls every few hundred microseconds, by its own reckoning.
    ck_assert_uint_ge(sample->polled_microseconds / sample->polls, POLL_MICROSECONDS);
    ck_assert_uint_le(sample->polled_microseconds / sample->polls, PIECE_MICROSECONDS);
    ck_assert_uint_ge(sample->polls, 20);

    Searcher searcher;
    MUST(searcher_create(&searcher, model, kernel_available(0), &sample->source));
    Request request = request_for(10, NO_SLOT);
    sample_aim(sample, &searcher.probe);
    expect_brute_force(sample, &searcher, &request);
    ck_assert_uint_lt(searcher.candidates, 1000);
    ck_assert_msg(searcher.scale_4bit > 0, "the 4-bit screen never ran");
    searcher_free(&searcher);
    model_release(model);
}

TEST(a_search_stops_early_only_with_k_rows_near_enough) {
    Sample *sample = sample_create((Recipe){.shapes = "uuuu", 5000}, 2);
    Model *model = sample_build(sample, WHOLE_CACHE);
    Searcher searcher;
    MUST(searcher_create(&searcher, model, kernel_available(0), NULL));
    uint64_t early = 0, full = 0;
    for (uint32_t slot = 0; slot < 5000; slot += 100) {
        MUST(searcher_aim_at_slot(&searcher, slot));
        Request request = request_for(10, slot);
        MUST(search(&searcher, &request));
        full += searcher.candidates;
        request.enough = searcher.nearest.items[9].distance;
        expect_brute_force(sample, &searcher, &request);

        request.enough *= 2;
        MUST(search(&searcher, &request));
        early += searcher.candidates;
        ck_assert(searcher.nearest.count == 10 && searcher.nearest.items[9].distance < request.enough);
        request.radius = request.enough / 4;
        expect_brute_force(sample, &searcher, &request);
    }
    ck_assert_uint_lt(early, full);
    searcher_free(&searcher);
    model_release(model);
}

TEST(duplicates_share_a_search_and_keep_their_own_answers) {
    Sample *sample = sample_create((Recipe){.shapes = "tT", 3000}, 3);
    Model *model = sample_build(sample, WHOLE_CACHE);
    Searcher sharing, plain;
    MUST(searcher_create(&sharing, model, kernel_available(0), NULL));
    MUST(searcher_create(&plain, model, kernel_available(0), NULL));
    uint64_t shared_work = 0, plain_work = 0;
    for (uint32_t slot = 0; slot < 3000; slot++) {
        Request request = request_for(3, slot);
        MUST(searcher_aim_at_slot(&sharing, slot));
        MUST(searcher_aim_at_slot(&plain, slot));
        MUST(search_from_row(&sharing, &request));
        MUST(search(&plain, &request));
        REQUIRE(sharing.nearest.count == 3, "slot %u has %zu rows", slot, sharing.nearest.count);
        for (int i = 0; i < 3; i++)
            REQUIRE(!compare_neighbors(sharing.nearest.items + i, plain.nearest.items + i), "slot %u", slot);
        shared_work += sharing.candidates;
        plain_work += plain.candidates;
    }
    ck_assert_uint_lt(shared_work, plain_work * 3 / 4);
    searcher_free(&sharing);
    searcher_free(&plain);
    model_release(model);
}

TEST(the_check_of_an_answer_sees_a_row_that_was_wrongly_pruned) {
    Sample *sample = sample_create((Recipe){.shapes = "uu", 2000}, 4);
    Model *model = sample_build(sample, WHOLE_CACHE);
    Searcher searcher;
    MUST(searcher_create(&searcher, model, kernel_available(0), NULL));
    MUST(searcher_aim_at_slot(&searcher, 0));
    Request request = request_for(5, NO_SLOT);
    MUST(search(&searcher, &request));
    ck_assert(answer_is_exact(&searcher));
    searcher.nearest.count--;
    ck_assert(!answer_is_exact(&searcher));
    searcher.nearest.count++;
    // A row of a far leaf now lies on the query.
    memcpy(cache_row(model, 1999), cache_row(model, 0), model->layout.row_size);
    ck_assert(!answer_is_exact(&searcher));
    searcher_free(&searcher);
    model_release(model);
}

// Breaks one invariant, and returns a word from the validator's report of it.
static const char *break_model(Model *model, int way) {
    switch (way) {
    case 0:
        model->row_count--;
        return "row count";
    case 1:
        model->ids[7] = model->ids[8];
        return "lead to its slot";
    case 2:
        model->quantiser.code_span--;
        return "beyond the span";
    case 3:
        model->codes[0] ^= 1;
        return "code's range";
    case 4:
        *boxes_low(&model->boxes, 0, 3, 1) += 1e-3F;
        return "leaf's box";
    case 5:
        *boxes_low(&model->boxes, 1, 0, 1) += 1e-3F;
        return "box above";
    case 6:
        *cache_coordinates(model, 2) += 1;
        return "cached coordinate";
    case 7:
        *cache_codes_4bit(model, 2) ^= 16;
        return "4-bit";
    case 8:
        model->extents[2].low_slot = model->extents[2].high_slot;
        return "not in its slot";
    case 9:
        model->extents[2] = (Extent){0.5, 1, NO_SLOT, NO_SLOT};
        return "extremes";
    case 10:
        quantiser_ranges(&model->quantiser, 0)[5] -= 1;
        return "rise";
    case 11:
        slot_exclude(model->searchable, 5);
        return "blank";
    case 12:
        model->code_counts[3]++;
        return "under a code";
    case 13:
        model->profiles[1].tails[SIDE_HIGH].edge -= 0.1;
        return "not listed";
    case 14:
        model->profiles[1].tails[SIDE_LOW].ties++;
        return "ties";
    default:
        return NULL;
    }
}

TEST(the_validator_names_each_broken_invariant) {
    Sample *sample = sample_create((Recipe){.shapes = "uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuu", 12000}, 5);
    Model *sound = sample_build(sample, WHOLE_CACHE);
    expect_no_flaw(sound);
    for (int way = 0; way <= 14; way++) {
        Model *model = NULL;
        MUST(model_copy(sound, &model));
        MUST(model_find(model, 0, &(uint32_t){0}));
        const char *expected = break_model(model, way), *flaw = model_flaw(model);
        REQUIRE(flaw && strstr(flaw, expected), "expected \"%s\", got \"%s\"", expected,
                flaw ? flaw : "none");
        model_release(model);
    }
    model_release(sound);
}
