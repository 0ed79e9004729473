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

/* Enough values for a median that a few wild ones cannot move, and few enough for an insertion sort. */
enum { MEDIAN_SAMPLE = 33 };

/* Empty when zeroed. */
typedef struct MedianSample {
    uint32_t count;
    double sorted[MEDIAN_SAMPLE];
} MedianSample;

/* Ignores NaN, and any value once the sample is full. */
void median_sample_add(MedianSample *sample, double value);

static inline double median_of(const MedianSample *sample, double if_empty) {
    return sample->count ? sample->sorted[sample->count / 2] : if_empty;
}

/* Sorts by key alone and keeps equal keys in order. `spare` is as long as `words`. */
void sort_by_key(uint64_t *words, uint64_t *spare, size_t count);

/* Moves the `rank` least words to the front, in no particular order. The words must be distinct. */
void select_least(uint64_t *words, size_t count, size_t rank);

#endif
