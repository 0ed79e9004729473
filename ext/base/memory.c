#include "base/memory.h"

#include "base/bits.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

enum {
    HUGE_PAGE = 2 << 20, /* on x86-64, and on aarch64 with 4 KB pages */
    FIRST_CAPACITY = 8   /* spares an array the first three doublings */
};

/* Large enough to fail any allocation, small enough that adding to it cannot wrap. */
static const size_t impossible_size = SIZE_MAX / 4;

Status memory_reserve(void *array, size_t *capacity, size_t count, size_t item_size) {
    if (count > impossible_size / item_size) return STATUS_NO_MEMORY;
    size_t wanted = GREATER(count, *capacity * 2 + FIRST_CAPACITY);
    void *items = NULL;
    memcpy(&items, array, sizeof items);
    items = realloc(items, wanted * item_size);
    if (!items) return STATUS_NO_MEMORY;
    memcpy(array, &items, sizeof items);
    *capacity = wanted;
    return STATUS_OK;
}

void *arena_take(Arena *arena, size_t count, size_t item_size) {
    size_t offset = arena->size;
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_size, &bytes) || bytes > impossible_size) bytes = impossible_size;
    arena->size = LESSER(offset + (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE, impossible_size);
    return arena->start ? arena->start + offset : NULL;
}

Status arena_create(Arena *arena, ArenaLayout *layout, void *owner) {
    *arena = (Arena){0};
    layout(arena, owner);
    size_t size = arena->size;
    size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    *arena = (Arena){.allocation = size < impossible_size ? malloc(size + alignment) : NULL};
    if (!arena->allocation) return STATUS_NO_MEMORY;
    arena->start = (uint8_t *)arena->allocation + (0 - (uintptr_t)arena->allocation) % alignment;
#ifdef MADV_HUGEPAGE
    /* Searches read rows at random: with small pages, address translation would dominate. */
    if (size >= HUGE_PAGE) madvise(arena->start, size, MADV_HUGEPAGE);
#endif
    layout(arena, owner);
    ASSERT(arena->size == size); /* a layout takes the same arrays both times */
    return STATUS_OK;
}

void arena_free(Arena *arena) {
    free(arena->allocation);
    *arena = (Arena){0};
}
