#include "search/nearest.h"

#include "base/bits.h"
#include "base/memory.h"

void nearest_start(Nearest *nearest, const Kernel *kernel, uint32_t k, double radius) {
    nearest->kernel = kernel;
    nearest->k = k;
    nearest->count = 0;
    nearest->worst = radius;
    nearest->histogram.bars_per_unit = 0;
}

void nearest_free(Nearest *nearest) {
    free(nearest->items);
    sort_room_free(&nearest->room);
}

/* A small k */

/* The items from `first` on are new. */
static void keep_sorted(Nearest *nearest, size_t first) {
    enum {
        FEWEST_WORTH_A_SORT = 5
    }; /* fewer are inserted in less time than it takes to rank all the items */
    _Static_assert(MOST_KEPT_SORTED + MAX_OFFER <= MOST_FEW_NEIGHBORS, "one offer leaves only a few");
    if (nearest->count - first >= FEWEST_WORTH_A_SORT)
        neighbors_sort_few(nearest->kernel, nearest->items, (uint32_t)nearest->count);
    else
        for (size_t i = first; i < nearest->count; i++)
            neighbors_insert(nearest->items, i, nearest->items[i]);
    if (nearest->count < nearest->k) return;
    nearest->count = nearest->k;
    nearest->worst = nearest->items[nearest->k - 1].distance;
}

/* A large k */

/* The histogram's span stays between these, so that its bars have a finite width that is not 0. */
static const double least_span = 1e-300;
static const double greatest_span = 1e300;
/* In bars: far more than rounding can move a distance across a bar's edge. */
static const double edge_allowance = 0.001;

static void drop_beyond_worst(Nearest *nearest) {
    size_t kept = 0;
    for (size_t i = 0; i < nearest->count; i++) {
        Neighbor item = nearest->items[i];
        nearest->items[kept] = item;
        kept += item.distance <= nearest->worst;
    }
    nearest->count = kept;
}

static Status sort_pile(Nearest *nearest) {
    drop_beyond_worst(nearest);
    if (nearest->count > MOST_FEW_NEIGHBORS)
        TRY(neighbors_sort_many(&nearest->room, nearest->items, nearest->count));
    else if (nearest->count)
        neighbors_sort_few(nearest->kernel, nearest->items, (uint32_t)nearest->count);
    nearest->count = LESSER(nearest->count, nearest->k);
    return STATUS_OK;
}

/* Counts the items from `first` on, then lowers the top bar while k items remain at or under it. */
static void count_items(Nearest *nearest, size_t first) {
    Histogram *histogram = &nearest->histogram;
    uint32_t top = histogram->top;
    for (size_t i = first; i < nearest->count; i++)
        histogram->bars[step_of(nearest->items[i].distance, histogram->bars_per_unit, top + 1)]++;
    histogram->total += nearest->count - first;
    ASSERT(histogram->total >= nearest->k);
    while (histogram->total - histogram->bars[top] >= nearest->k) histogram->total -= histogram->bars[top--];
    if (top == histogram->top) return;
    histogram->top = top;
    nearest->worst = LESSER((top + (1 + edge_allowance)) / histogram->bars_per_unit, nearest->worst);
}

/* Drops the items that no longer matter, and stretches the histogram over the rest. */
static Status redraw_histogram(Nearest *nearest) {
    drop_beyond_worst(nearest);
    ASSERT(nearest->count >= nearest->k);
    /* So many more than k are left only if ties crowd the top bar, and only their ids can settle those. */
    if (nearest->count > (size_t)nearest->k + nearest->k / 2 + MAX_OFFER) TRY(sort_pile(nearest));
    double worst = 0;
    for (size_t i = 0; i < nearest->count; i++) worst = GREATER(nearest->items[i].distance, worst);
    nearest->worst = worst;
    nearest->histogram = (Histogram){
        .bars_per_unit = HISTOGRAM_BARS / CLAMP(worst, least_span, greatest_span), .top = HISTOGRAM_BARS - 1};
    count_items(nearest, 0);
    return STATUS_OK;
}

/* The items from `first` on are new. */
static Status keep_piled(Nearest *nearest, size_t first) {
    /* A redrawing reads every item, so it waits for the pile to grow, or the span to shrink, this much. */
    enum { REDRAW_FACTOR = 4 };
    if (nearest->count < nearest->k || nearest->count == first) return STATUS_OK;
    if (nearest->histogram.bars_per_unit == 0) return redraw_histogram(nearest);
    count_items(nearest, first);
    bool too_coarse = nearest->histogram.top < HISTOGRAM_BARS / REDRAW_FACTOR && nearest->worst > least_span;
    bool too_many = nearest->count > REDRAW_FACTOR * (size_t)nearest->k + (size_t)2 * MAX_OFFER;
    return too_coarse || too_many ? redraw_histogram(nearest) : STATUS_OK;
}

/* Either */

Status nearest_offer(Nearest *nearest, const double *distances, const uint32_t *slots, uint32_t count,
                     const int64_t *ids) {
    ASSERT(nearest->k > 0 && count <= MAX_OFFER);
    TRY(RESERVE(nearest->items, nearest->capacity, nearest->count + MAX_OFFER));
    Neighbor *items = nearest->items;
    size_t first = nearest->count;
    size_t kept = first;
    double worst = nearest->worst;
    /* To save a branch, every row is written, and the next overwrites one that is too far. */
    for (uint32_t i = 0; i < count; i++) {
        items[kept].distance = distances[i];
        items[kept].slot = slots[i];
        kept += distances[i] <= worst;
    }
    for (size_t i = first; i < kept; i++) items[i].id = ids[items[i].slot];
    nearest->count = kept;
    if (nearest->k <= MOST_KEPT_SORTED)
        keep_sorted(nearest, first);
    else
        TRY(keep_piled(nearest, first));
    ASSERT(nearest->worst <= worst);
    return STATUS_OK;
}

Status nearest_finish(Nearest *nearest) {
    return nearest->k <= MOST_KEPT_SORTED ? STATUS_OK : sort_pile(nearest);
}
