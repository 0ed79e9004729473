#include "cmm/cache_arrays.h"

#include <string.h>

static void take_cache_arrays(Arena *arena, void *owner) {
    Cache *cache = owner;
    if (cache->shape.codes_4bit)
        cache->codes_4bit = arena_take(arena, cache->leaves, cache->shape.codes_4bit);
    cache->coordinates = arena_take(arena, cache->leaves, cache->shape.coordinates);
    cache->rows = arena_take(arena, cache->leaves, cache->shape.rows);
}

Status cache_arrays_create(Cache *cache, CacheShape shape, uint32_t leaves) {
    *cache = (Cache){.shape = shape, .leaves = leaves};
    Status status = leaves ? arena_create(&cache->arena, take_cache_arrays, cache) : STATUS_OK;
    if (status) *cache = (Cache){0};
    return status;
}

Status cache_arrays_copy(const Cache *cache, Cache *copy) {
    TRY(cache_arrays_create(copy, cache->shape, cache->leaves));
    if (cache->leaves) memcpy(copy->arena.start, cache->arena.start, cache->arena.size);
    return STATUS_OK;
}

void cache_arrays_free(Cache *cache) {
    arena_free(&cache->arena);
    *cache = (Cache){0};
}
