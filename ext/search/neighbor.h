/* A row of an answer, and three ways to put such rows in order: for one, for a few, and for many. */
#ifndef AURAKNN_NEIGHBOR_H
#define AURAKNN_NEIGHBOR_H

#include "base/status.h"
#include "kernel/kernel.h"

typedef struct Neighbor {
    double distance; /* never negative or NaN */
    int64_t id;
    uint32_t slot;
} Neighbor;

/* The order of every answer: by distance, and equal distances by id. */
static inline bool neighbor_before(const Neighbor *a, const Neighbor *b) {
    return a->distance < b->distance || (a->distance == b->distance && a->id < b->id);
}

/* `items[0 .. count)` is sorted, and has room for one more. */
static inline void neighbors_insert(Neighbor *items, size_t count, Neighbor item) {
    for (; count && neighbor_before(&item, items + count - 1); count--) items[count] = items[count - 1];
    items[count] = item;
}

/* Sorting a few takes quadratic time, so past this many the other sort is quicker. */
enum { MOST_FEW_NEIGHBORS = 192 };

void neighbors_sort_few(const Kernel *kernel, Neighbor *items, uint32_t count);

/* Memory that one sort leaves for the next. Empty when zeroed. */
typedef struct SortRoom {
    Neighbor *spare;
    uint32_t *buckets;
    size_t spare_capacity, bucket_capacity;
} SortRoom;

Status neighbors_sort_many(SortRoom *room, Neighbor *items, size_t count);
void sort_room_free(SortRoom *room);

/* Which of so many equal steps from 0 holds a length. The last also takes all beyond it, and NaN. */
static inline size_t step_of(double length, double steps_per_unit, size_t steps) {
    double place = length * steps_per_unit;
    double last = (double)(int64_t)(steps - 1);
    return (size_t)(int64_t)(place < last ? place : last);
}

#endif
