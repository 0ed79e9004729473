#include "base/sort.h"

#include "base/assert.h"
#include "base/hash.h"

#include <math.h>
#include <string.h>

void median_sample_add(MedianSample *sample, double value) {
    if (isnan(value) || sample->count == MEDIAN_SAMPLE) return;
    uint32_t at = sample->count++;
    for (; at && sample->sorted[at - 1] > value; at--) sample->sorted[at] = sample->sorted[at - 1];
    sample->sorted[at] = value;
}

/* A radix sort, a byte at a time from the lowest. It skips a byte that all keys share. */
void sort_by_key(uint64_t *words, uint64_t *spare, size_t count) {
    ASSERT(count <= UINT32_MAX);
    uint32_t starts[4][256] = {{0}};
    for (size_t i = 0; i < count; i++)
        for (int digit = 0; digit < 4; digit++) starts[digit][(words[i] >> (32 + 8 * digit)) & 255]++;
    uint64_t *from = words;
    uint64_t *to = spare;
    for (int digit = 0; digit < 4 && count; digit++) {
        uint32_t *start = starts[digit];
        int shift = 32 + 8 * digit;
        if (start[(from[0] >> shift) & 255] == count) continue;
        for (uint32_t value = 0, total = 0; value < 256; value++) {
            uint32_t size = start[value];
            start[value] = total;
            total += size;
        }
        for (size_t i = 0; i < count; i++) to[start[(from[i] >> shift) & 255]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != words) memcpy(words, from, count * sizeof *words);
}

/* Swaps on every step, so that no branch depends on the data. */
static size_t partition_words(uint64_t *words, size_t count, uint64_t pivot) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = words[i];
        words[i] = words[below];
        words[below] = word;
        below += word < pivot;
    }
    return below;
}

enum { LARGEST_SAMPLE = 31 };

/* Ranking a sample costs its size squared, which these steps keep to about one partition of the words. */
static size_t pivot_sample_size(size_t count) {
    return count >= 2048 ? LARGEST_SAMPLE : count >= 96 ? 7 : count >= 8 ? 3 : 2;
}

/*
 * The word of a small random sample that stands where `rank` does. It is never the sample's least, so neither
 * side of the partition is empty.
 */
static uint64_t choose_pivot(const uint64_t *words, size_t count, size_t rank, uint64_t *random) {
    uint64_t sample[LARGEST_SAMPLE];
    size_t size = pivot_sample_size(count);
    uint32_t stride = (uint32_t)(count / size);
    for (size_t i = 0; i < size; i++) sample[i] = words[i * stride + random_below(random, stride)];
    size_t wanted = 1 + rank * (size - 1) / count;
    uint64_t pivot = 0;
    for (size_t i = 0; i < size; i++) {
        size_t below = 0;
        for (size_t j = 0; j < size; j++) below += sample[j] < sample[i];
        pivot = below == wanted ? sample[i] : pivot;
    }
    return pivot;
}

void select_least(uint64_t *words, size_t count, size_t rank) {
    uint64_t random = count;
    while (rank > 0 && rank < count) {
        size_t below = partition_words(words, count, choose_pivot(words, count, rank, &random));
        ASSERT(below > 0 && below < count);
        if (rank < below) {
            count = below;
        } else {
            words += below;
            count -= below;
            rank -= below;
        }
    }
}
