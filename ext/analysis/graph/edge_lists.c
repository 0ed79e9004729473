#include "analysis/graph/edge_lists.h"

#include <sched.h>

static Edge new_edge(float distance, uint32_t point) {
    return (uint64_t)float_bits(distance) << 32 | (uint64_t)point << 1 | EDGE_IS_NEW;
}

static void take_list_arrays(Arena *arena, void *owner) {
    EdgeLists *lists = owner;
    lists->edges = arena_take(arena, lists->count, lists->width * sizeof(Edge));
    TAKE(arena, lists->worst, lists->count);
    TAKE(arena, lists->locks, lists->count);
}

Status edge_lists_create(EdgeLists *lists, const Points *points, uint32_t width) {
    *lists = (EdgeLists){.kernel = points->job->kernel, .count = points->count, .width = width};
    return arena_create(&lists->arena, take_list_arrays, lists);
}

/* An empty place holds an infinitely long edge to no point. */
void edge_lists_empty(const EdgeLists *lists, uint32_t point) {
    Edge *edges = edges_of(lists, point);
    for (size_t i = 0, width = lists->width; i < width; i++) edges[i] = new_edge(INFINITY, MAX_ROWS);
    atomic_init(lists->worst + point, float_bits(INFINITY));
    atomic_flag_clear(lists->locks + point);
}

void edge_lists_free(EdgeLists *lists) {
    arena_free(&lists->arena);
}

/* Whether a listed edge has been followed must not affect where it sorts, or it would be listed twice. */
static Edge as_new(Edge edge) {
    return edge | EDGE_IS_NEW;
}

static void insert_edge(Edge *edges, uint32_t width, Edge edge) {
    /* A binary search with no branch on the data, for the first edge that is no better, or else the last. */
    uint32_t at = 0;
    for (uint32_t span = width; span > 1; span -= span / 2)
        at += as_new(edges[at + span / 2 - 1]) < edge ? span / 2 : 0;
    /* Two points always get the same distance, so an edge that is already listed is equal to this one. */
    if (as_new(edges[at]) <= edge) return;
    memmove(edges + at + 1, edges + at, (width - 1 - at) * sizeof *edges);
    edges[at] = edge;
}

static void lock_list(const EdgeLists *lists, uint32_t point) {
    while (atomic_flag_test_and_set_explicit(lists->locks + point, memory_order_acquire)) sched_yield();
}

/* Most offers improve nothing, and never lock. A stale `worst` is too high, and only lets more by. */
void edge_lists_offer(const EdgeLists *lists, uint32_t point, const uint32_t *others, const float *distances,
                      uint32_t count) {
    float worst = bits_float(atomic_load_explicit(lists->worst + point, memory_order_relaxed));
    Edge *edges = edges_of(lists, point);
    bool locked = false;
    for (uint32_t first = 0; first < count; first += LEAF_ROWS) {
        uint64_t near = lists->kernel->rows_within(distances + first, worst) & low_bits(count - first);
        while (near) {
            uint32_t i = first + take_bit(&near);
            if (others[i] == point) continue;
            if (!locked) lock_list(lists, point);
            locked = true;
            insert_edge(edges, lists->width, new_edge(distances[i], others[i]));
        }
    }
    if (!locked) return;
    atomic_store_explicit(lists->worst + point, float_bits(edge_distance(edges[lists->width - 1])),
                          memory_order_relaxed);
    atomic_flag_clear_explicit(lists->locks + point, memory_order_release);
}
