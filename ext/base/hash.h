/* Hashes and seeded random numbers, the same on every machine. None of them is cryptographic. */
#ifndef AURAKNN_HASH_H
#define AURAKNN_HASH_H

#include <stddef.h>
#include <stdint.h>

/* SplitMix64's finaliser: a bijection in which each input bit reaches every output bit. */
static inline uint64_t hash_word(uint64_t word) {
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
    word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
    return word ^ (word >> 31);
}

/* Part of the stored format, as its checksum and the hash of a category. */
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

/* Maps a hash evenly onto 0 .. count - 1. */
static inline uint32_t hash_below(uint64_t hash, uint32_t count) {
    return (uint32_t)(((hash >> 32) * count) >> 32);
}

static inline uint64_t random_word(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15U;
    return hash_word(*state);
}

static inline uint32_t random_below(uint64_t *state, uint32_t count) {
    return hash_below(random_word(state), count);
}

/* In [0, 1). */
static inline double random_fraction(uint64_t *state) {
    return (double)(random_word(state) >> 11) * 0x1p-53;
}

#endif
