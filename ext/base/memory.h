/* The core's allocator. It is libc's: SQLite's stops at 2 GB and may not be safe on worker threads. */
#ifndef AURAKNN_MEMORY_H
#define AURAKNN_MEMORY_H

#include "base/assert.h"
#include "base/status.h"

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

/* Makes room for `count` items in the array whose address is `array`. On failure it is left as it was. */
Status memory_reserve(void *array, size_t *capacity, size_t count, size_t item_size);
#define RESERVE(array, capacity, count)                                                                      \
    ((size_t)(count) <= (capacity) ? STATUS_OK                                                               \
                                   : memory_reserve(&(array), &(capacity), count, sizeof *(array)))

/*
 * One allocation carved into aligned arrays. A layout function takes its arrays twice: first from an empty
 * arena, which only adds up their sizes, and then from the real one. The memory is not cleared.
 */
typedef struct Arena {
    void *allocation;
    uint8_t *start;
    size_t size;
} Arena;

typedef void ArenaLayout(Arena *arena, void *owner);

Status arena_create(Arena *arena, ArenaLayout *layout, void *owner);
void *arena_take(Arena *arena, size_t count, size_t item_size);
void arena_free(Arena *arena);
#define TAKE(arena, array, count) ((array) = arena_take(arena, count, sizeof *(array)))

#endif
