/* Arithmetic helpers too small for a file each. */
#ifndef AURAKNN_BITS_H
#define AURAKNN_BITS_H

#include <stdint.h>
#include <string.h>

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) LESSER(GREATER(value, low), high)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint32_t divide_up(uint32_t count, uint32_t unit) {
    return (uint32_t)(((uint64_t)count + unit - 1) / unit);
}

static inline uint32_t count_bits(uint64_t mask) {
    mask -= (mask >> 1) & 0x5555555555555555U;
    mask = (mask & 0x3333333333333333U) + ((mask >> 2) & 0x3333333333333333U);
    return (uint32_t)((((mask + (mask >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U) >> 56);
}

/* Clears the lowest set bit and returns its position. */
static inline uint32_t take_bit(uint64_t *mask) {
    uint32_t position = (uint32_t)__builtin_ctzll(*mask);
    *mask &= *mask - 1;
    return position;
}

static inline uint64_t low_bits(uint32_t count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static inline uint32_t float_bits(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float bits_float(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t double_bits(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double bits_double(uint64_t bits) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* An unsigned integer that sorts as the float does. */
static inline uint32_t float_rank(float value) {
    uint32_t bits = float_bits(value);
    return bits ^ ((0U - (bits >> 31)) | 0x80000000U);
}

static inline float rank_float(uint32_t rank) {
    return bits_float(rank >> 31 ? rank ^ 0x80000000U : ~rank);
}

#endif
