/*
 * Comparisons of distances are branches that no CPU can predict. So both sorts first bring the items nearly
 * into order without any, and then let an insertion sort, which alone decides the result, move the few that
 * are left.
 */
#include "search/neighbor.h"

#include "base/bits.h"
#include "base/memory.h"

#include <float.h>
#include <math.h>

/* Up to about this many, inserting is quicker than merging. */
enum { MOST_INSERTION_SORTED = 24 };

/* An item's place is the number of smaller keys, which the kernel counts a vector at a time. */
void neighbors_sort_few(const Kernel *kernel, Neighbor *items, uint32_t count) {
    /* A key is the distance as a float, whose bits sort as it does, ending in an index so that all differ. */
    enum { INDEX_MASK = 255, DISTANCE_MASK = INT32_MAX - INDEX_MASK };
    _Static_assert(MOST_FEW_NEIGHBORS <= INDEX_MASK + 1 && MOST_FEW_NEIGHBORS % RANK_BATCH == 0, "room");
    ASSERT(count > 0 && count <= MOST_FEW_NEIGHBORS);
    uint32_t keys[MOST_FEW_NEIGHBORS];
    uint32_t ranks[MOST_FEW_NEIGHBORS];
    Neighbor ranked[MOST_FEW_NEIGHBORS];
    uint32_t *last_batch = keys + (count - 1) / RANK_BATCH * (size_t)RANK_BATCH;
    memset(last_batch, 0, RANK_BATCH * sizeof *keys); /* the kernel reads it whole */
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (float_bits((float)LESSER(items[i].distance, FLT_MAX)) & DISTANCE_MASK) | i;
    kernel->rank_keys(keys, count, ranks);
    for (size_t i = 0; i < count; i++) ranked[ranks[i]] = items[i];
    for (size_t i = 0; i < count; i++) neighbors_insert(items, i, ranked[i]);
}

static void merge_sort(Neighbor *items, Neighbor *spare, size_t count) {
    for (size_t first = 0; first < count; first += MOST_INSERTION_SORTED)
        for (size_t i = 1; i < LESSER(count - first, (size_t)MOST_INSERTION_SORTED); i++)
            neighbors_insert(items + first, i, items[first + i]);
    for (size_t run = MOST_INSERTION_SORTED; run < count; run *= 2) {
        for (size_t first = 0; first + run < count; first += 2 * run) {
            const Neighbor *left = memcpy(spare, items + first, run * sizeof *items);
            const Neighbor *right = items + first + run;
            const Neighbor *end = items + LESSER(first + 2 * run, count);
            for (Neighbor *to = items + first; left < spare + run; to++)
                *to = right < end && neighbor_before(right, left) ? *right++ : *left++;
        }
    }
}

/* Two buckets for each item leave most alone. Once the counts outgrow the nearest cache, fewer pay. */
static size_t bucket_count(size_t items) {
    enum { CACHED_BUCKETS = 4096, ITEMS_PER_FURTHER_BUCKET = 4 };
    return LESSER(2 * items, items / ITEMS_PER_FURTHER_BUCKET + CACHED_BUCKETS) + 1;
}

/* A bucket sort by distance. */
Status neighbors_sort_many(SortRoom *room, Neighbor *items, size_t count) {
    size_t buckets = bucket_count(count);
    TRY(RESERVE(room->spare, room->spare_capacity, count));
    TRY(RESERVE(room->buckets, room->bucket_capacity, buckets));
    Neighbor *dealt = room->spare;
    uint32_t *ends = memset(room->buckets, 0, buckets * sizeof *ends);
    double least = INFINITY;
    double greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = LESSER(items[i].distance, least);
        greatest = GREATER(items[i].distance, greatest);
    }
    double per_unit = (double)buckets / (greatest - least);

    /* `ends` holds each bucket's size, then its start, and once the items are dealt, its end. */
    for (size_t i = 0; i < count; i++) ends[step_of(items[i].distance - least, per_unit, buckets)]++;
    uint32_t largest = 0;
    for (uint32_t bucket = 0, total = 0; bucket < buckets; bucket++) {
        uint32_t size = ends[bucket];
        largest = GREATER(size, largest);
        ends[bucket] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++)
        dealt[ends[step_of(items[i].distance - least, per_unit, buckets)]++] = items[i];

    /* Ties or an outlier can crowd one bucket, which would make the insertion sort quadratic. */
    for (size_t bucket = 0, first = 0; largest > MOST_INSERTION_SORTED && bucket < buckets;
         first = ends[bucket++])
        if (ends[bucket] - first > MOST_INSERTION_SORTED)
            merge_sort(dealt + first, items, ends[bucket] - first);
    for (size_t i = 0; i < count; i++) neighbors_insert(items, i, dealt[i]);
    return STATUS_OK;
}

void sort_room_free(SortRoom *room) {
    free(room->spare);
    free(room->buckets);
    *room = (SortRoom){0};
}
