// The k-best set equals a plain sort, however the distances are spread and in whatever order they come.
#include "core/sample.h"

enum { OFFERED = 4000, PATTERNS = 9 };

static double distance_in_pattern(int pattern, uint32_t i, uint64_t *random) {
    double unit = random_fraction(random);
    const double distances[PATTERNS] = {unit,
                                        floor(unit * 4),
                                        0,
                                        OFFERED - i,
                                        exp(-(double)i / 6),
                                        1 + unit * 1e-12,
                                        unit * 1e-320,
                                        unit < 0.5 ? INFINITY : unit * 1e308,
                                        i % 500 ? unit : 1e30};
    return distances[pattern];
}

static void offer_all(Nearest *nearest, const double *distances, const int64_t *ids, double kth,
                      uint64_t *random) {
    for (uint32_t done = 0; done < OFFERED;) {
        uint32_t slots[MAX_OFFER];
        uint32_t count = random_below(random, random_below(random, 2) ? MAX_OFFER + 1 : 6);
        count = LESSER(count, OFFERED - done);
        for (uint32_t i = 0; i < count; i++) slots[i] = done + i;
        double before = nearest->worst;
        MUST(nearest_offer(nearest, distances + done, slots, count, ids));
        REQUIRE(nearest->worst <= before && nearest->worst >= kth, "worst went from %g to %g", before,
                nearest->worst);
        REQUIRE(nearest->count <= 4 * nearest->k + 3 * MAX_OFFER, "%zu items are kept", nearest->count);
        done += count;
    }
}

TEST_EACH(the_k_nearest_equal_a_plain_sort, PATTERNS) {
    static const uint32_t ks[] = {1, 2, 16, 17, 100, 192, 193, 1000, OFFERED, OFFERED + 1};
    uint64_t random = (uint64_t)_i;
    double *distances = ALLOCATE(double, OFFERED);
    int64_t *ids = ALLOCATE(int64_t, OFFERED);
    Neighbor *sorted = ALLOCATE(Neighbor, OFFERED);
    for (uint32_t i = 0; i < OFFERED; i++) {
        distances[i] = distance_in_pattern(_i, i, &random);
        ids[i] = (int64_t)hash_word(i);
        sorted[i] = (Neighbor){distances[i], ids[i], i};
    }
    qsort(sorted, OFFERED, sizeof *sorted, compare_neighbors);

    Nearest nearest = {0};
    for (int round = 0; round < 2 * COUNT(ks); round++) {
        uint32_t k = ks[round / 2], count = 0;
        double radius = round % 2 ? sorted[random_below(&random, 300)].distance : INFINITY;
        while (count < LESSER(k, OFFERED) && sorted[count].distance <= radius) count++;
        nearest_start(&nearest, kernel_available(0), k, radius);
        offer_all(&nearest, distances, ids, count == k ? sorted[k - 1].distance : radius, &random);
        MUST(nearest_finish(&nearest));
        ck_assert_uint_eq(nearest.count, count);
        for (uint32_t i = 0; i < count; i++)
            REQUIRE(!compare_neighbors(nearest.items + i, sorted + i) &&
                        nearest.items[i].slot == sorted[i].slot,
                    "k = %u: item %u differs", k, i);
    }
    nearest_free(&nearest);
}

TEST(the_histogram_follows_the_kth_distance_closely) {
    uint64_t random = 1;
    double *distances = ALLOCATE(double, OFFERED);
    int64_t *ids = ALLOCATE(int64_t, OFFERED);
    for (uint32_t i = 0; i < OFFERED; i++) {
        ids[i] = i;
        distances[i] = 1 + i * 7919 % OFFERED;
    }
    Nearest nearest = {0};
    nearest_start(&nearest, kernel_available(0), 100, INFINITY);
    offer_all(&nearest, distances, ids, 100, &random);
    ck_assert_double_le(nearest.worst, 102);
    nearest_free(&nearest);
}
