/* Ordering 64-bit words. Callers pack a key into the high half and an index into the low half. */
#ifndef AURAKNN_SORT_H
#define AURAKNN_SORT_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t pack_word(uint32_t key, uint32_t index) {
    return (uint64_t)key << 32 | index;
}

static inline uint32_t word_key(uint64_t word) {
    return (uint32_t)(word >> 32);
}

static inline uint32_t word_index(uint64_t word) {
    return (uint32_t)word;
}

/* `sorted[0 .. count)` has room for one more. */
static inline void insert_number(double *sorted, uint32_t count, double number) {
    for (; count && sorted[count - 1] > number; count--) sorted[count] = sorted[count - 1];
    sorted[count] = number;
}

/* Sorts by key alone and keeps equal keys in order. `spare` is as long as `words`. */
void sort_by_key(uint64_t *words, uint64_t *spare, size_t count);

/* Moves the `rank` least words to the front, in no particular order. The words must be distinct. */
void select_least(uint64_t *words, size_t count, size_t rank);

#endif
