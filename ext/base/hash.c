#include "base/hash.h"

#include "base/endian.h"

enum { HASH_LANES = 4, HASH_STRIDE = 8 * HASH_LANES };

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) {
    const uint8_t *next = bytes;
    uint64_t hash = hash_word(seed) + size;
    if (size >= HASH_STRIDE) {
        /* Independent lanes keep the multiplier busy. Each step is a bijection of its lane. */
        uint64_t lanes[HASH_LANES] = {1, 2, 3, 4};
        for (; size >= HASH_STRIDE; size -= HASH_STRIDE) {
            for (int lane = 0; lane < HASH_LANES; lane++, next += 8) {
                uint64_t mixed = (lanes[lane] ^ load_little(next, 8)) * 0x9e3779b97f4a7c15U;
                lanes[lane] = mixed ^ (mixed >> 29);
            }
        }
        for (int lane = 0; lane < HASH_LANES; lane++) hash = hash_word(hash ^ lanes[lane]);
    }
    for (; size >= 8; size -= 8, next += 8) hash = hash_word(hash ^ load_little(next, 8));
    return hash_word(size ? hash ^ load_little(next, size) : hash);
}
