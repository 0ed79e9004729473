/* Little-endian integers in byte strings, whatever the host's order. */
#ifndef AURAKNN_ENDIAN_H
#define AURAKNN_ENDIAN_H

#include <stdint.h>
#include <string.h>

static inline uint64_t little_endian(uint64_t word) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

static inline uint64_t load_little(const uint8_t *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return little_endian(word);
}

static inline void store_little(uint8_t *bytes, size_t size, uint64_t word) {
    word = little_endian(word);
    memcpy(bytes, &word, size);
}

#endif
