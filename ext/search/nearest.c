#include "search/nearest.h"

#include "base/bits.h"
#include "base/memory.h"

#include <math.h>

enum { MOST_INSERTION_SORTED = 24, MOST_RANKED = 192, FEWEST_RANKED = 5 };

void nearest_start(Nearest *nearest, const Kernel *kernel, uint32_t k, double radius) {
    nearest->kernel = kernel;
    nearest->k = k;
    nearest->count = 0;
    nearest->worst = radius;
    nearest->bars_a_unit = 0;
}

void nearest_free(Nearest *nearest) {
    free(nearest->items);
    free(nearest->spare);
    free(nearest->buckets);
}

/* `items[0 .. count)` is sorted, and has room for one more. */
static inline void insert_sorted(Neighbor *items, size_t count, Neighbor item) {
    for (; count && neighbor_before(&item, items + count - 1); count--) items[count] = items[count - 1];
    items[count] = item;
}

static void merge_sort(Neighbor *items, Neighbor *spare, size_t count) {
    for (size_t first = 0; first < count; first += MOST_INSERTION_SORTED)
        for (size_t i = 1; i < LESSER(count - first, (size_t)MOST_INSERTION_SORTED); i++)
            insert_sorted(items + first, i, items[first + i]);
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

/* Counting smaller keys takes no branch. The keys are rounded, so an insertion sort has the last word. */
static void sort_by_ranks(const Nearest *nearest) {
    uint32_t keys[MOST_RANKED];
    uint32_t ranks[MOST_RANKED];
    Neighbor ranked[MOST_RANKED];
    Neighbor *items = nearest->items;
    uint32_t count = (uint32_t)nearest->count;
    memset(keys + (count - 1) / 32 * (size_t)32, 0, 32 * sizeof *keys);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (float_bits((float)LESSER(items[i].distance, 1e38)) & 0x7fffff00U) | i;
    nearest->kernel->rank_keys(keys, count, ranks);
    for (size_t i = 0; i < count; i++) ranked[ranks[i]] = items[i];
    for (size_t i = 0; i < count; i++) insert_sorted(items, i, ranked[i]);
}

static inline size_t bucket_of(double distance, double least, double buckets_a_unit, size_t buckets) {
    double place = (distance - least) * buckets_a_unit;
    return (size_t)(int64_t)LESSER(place, (double)(int64_t)(buckets - 1));
}

/* Deals the items into buckets by distance, which leaves little for a comparison sort to do. */
static Status sort_by_buckets(Nearest *nearest) {
    size_t count = nearest->count;
    size_t buckets = LESSER(2 * count, count / 4 + 4096) + 1;
    TRY(RESERVE(nearest->spare, nearest->spare_capacity, nearest->capacity));
    TRY(RESERVE(nearest->buckets, nearest->bucket_capacity, buckets));
    Neighbor *from = nearest->items;
    Neighbor *to = nearest->spare;
    uint32_t *ends = memset(nearest->buckets, 0, buckets * sizeof *ends);
    double least = INFINITY;
    double greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = LESSER(from[i].distance, least);
        greatest = GREATER(from[i].distance, greatest);
    }
    double buckets_a_unit = (double)buckets / (greatest - least);
    for (size_t i = 0; i < count; i++) ends[bucket_of(from[i].distance, least, buckets_a_unit, buckets)]++;
    uint32_t largest = 0;
    for (uint32_t bucket = 0, total = 0; bucket < buckets; bucket++) {
        uint32_t size = ends[bucket];
        largest = GREATER(size, largest);
        ends[bucket] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++)
        to[ends[bucket_of(from[i].distance, least, buckets_a_unit, buckets)]++] = from[i];
    for (size_t bucket = 0, first = 0; largest > MOST_INSERTION_SORTED && bucket < buckets;
         first = ends[bucket++])
        if (ends[bucket] - first > MOST_INSERTION_SORTED) merge_sort(to + first, from, ends[bucket] - first);
    for (size_t i = 0; i < count; i++) insert_sorted(from, i, to[i]);
    return STATUS_OK;
}

static void drop_beyond_worst(Nearest *nearest) {
    size_t kept = 0;
    for (size_t i = 0; i < nearest->count; i++) {
        Neighbor item = nearest->items[i];
        nearest->items[kept] = item;
        kept += item.distance <= nearest->worst;
    }
    nearest->count = kept;
}

Status nearest_finish(Nearest *nearest) {
    if (nearest->k <= MOST_KEPT_SORTED || !nearest->count) return STATUS_OK;
    drop_beyond_worst(nearest);
    if (nearest->count > MOST_RANKED)
        TRY(sort_by_buckets(nearest));
    else if (nearest->count)
        sort_by_ranks(nearest);
    nearest->count = LESSER(nearest->count, nearest->k);
    return STATUS_OK;
}

/* Counts the items from `first` on, then lowers the top bar while k items remain at or under it. */
static void count_items(Nearest *nearest, size_t first) {
    for (size_t i = first; i < nearest->count; i++)
        nearest->histogram[bucket_of(nearest->items[i].distance, 0, nearest->bars_a_unit,
                                     nearest->top_bar + 1)]++;
    nearest->counted += nearest->count - first;
    uint32_t top = nearest->top_bar;
    while (nearest->counted - nearest->histogram[top] >= nearest->k)
        nearest->counted -= nearest->histogram[top--];
    if (top < nearest->top_bar) nearest->worst = LESSER((top + 1.001) / nearest->bars_a_unit, nearest->worst);
    nearest->top_bar = top;
}

/* Stretches the histogram over the distances that still matter. There are at least k items. */
static Status redraw_histogram(Nearest *nearest) {
    drop_beyond_worst(nearest);
    /* Ties can crowd one bar. Only their ids can settle those. */
    if (nearest->count > (size_t)nearest->k + nearest->k / 2 + MAX_OFFER) TRY(nearest_finish(nearest));
    double worst = 0;
    for (size_t i = 0; i < nearest->count; i++) worst = GREATER(nearest->items[i].distance, worst);
    nearest->worst = worst;
    nearest->bars_a_unit = HISTOGRAM_BARS / CLAMP(worst, 1e-300, 1e300);
    nearest->top_bar = HISTOGRAM_BARS - 1;
    nearest->counted = 0;
    memset(nearest->histogram, 0, sizeof nearest->histogram);
    count_items(nearest, 0);
    return STATUS_OK;
}

/* The items before `first` are sorted. */
static void keep_sorted(Nearest *nearest, size_t first) {
    if (nearest->count - first >= FEWEST_RANKED)
        sort_by_ranks(nearest);
    else
        for (size_t i = first; i < nearest->count; i++) insert_sorted(nearest->items, i, nearest->items[i]);
    if (nearest->count < nearest->k) return;
    nearest->count = nearest->k;
    nearest->worst = nearest->items[nearest->k - 1].distance;
}

Status nearest_offer(Nearest *nearest, const double *distances, const uint32_t *slots, uint32_t count,
                     const int64_t *ids) {
    TRY(RESERVE(nearest->items, nearest->capacity, nearest->count + MAX_OFFER));

    size_t first = nearest->count;
    size_t kept = first;
    double worst = nearest->worst;
    Neighbor *items = nearest->items;
    for (uint32_t i = 0; i < count; i++) {
        items[kept].distance = distances[i];
        items[kept].slot = slots[i];
        kept += distances[i] <= worst;
    }
    for (size_t i = first; i < kept; i++) items[i].id = ids[items[i].slot];
    nearest->count = kept;
    if (nearest->k <= MOST_KEPT_SORTED) keep_sorted(nearest, first);
    if (nearest->k <= MOST_KEPT_SORTED || kept < nearest->k || kept == first) return STATUS_OK;
    if (nearest->bars_a_unit > 0) count_items(nearest, first);
    bool too_coarse = nearest->bars_a_unit == 0 || (nearest->top_bar < HISTOGRAM_BARS / 4 && worst > 1e-300);
    bool too_many = kept > 4 * (size_t)nearest->k + (size_t)2 * MAX_OFFER;
    return too_coarse || too_many ? redraw_histogram(nearest) : STATUS_OK;
}
