/* AVX2: a leaf is two vectors, and a look-up is one shuffle for each 16 codes in use. */
#include "base/bits.h"
#include "kernel/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <math.h>

#define ROUTINE static __attribute__((target("avx2")))
#define INLINE ROUTINE inline __attribute__((always_inline))

static const char kernel_name[] = "avx2";

enum { FLOAT_LANES = 8, DOUBLE_LANES = 4 };
typedef __m256 Floats;
typedef __m256d Doubles;
typedef struct {
    __m256i halves[2];
} Bytes;
typedef struct {
    __m256i even[2], odd[2];
} Words;

INLINE __m256i load_integers(const void *from) {
    return _mm256_loadu_si256(from);
}

INLINE __m256i load_sixteen(const uint8_t *entries) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)entries));
}

/*
 * A shuffle gives zero for a negative index, so a code picks from its own 16 entries and all earlier
 * sixteens. XOR with the previous sixteen makes those earlier picks cancel.
 */
INLINE Bytes look_up(const uint8_t *entries, uint32_t span, const uint8_t *codes) {
    Bytes found = {0};
    __m256i indexes[2] = {load_integers(codes), load_integers(codes + 32)};
    __m256i previous = _mm256_setzero_si256();
    for (uint32_t first = 0; first < span; first += 16) {
        __m256i sixteen = load_sixteen(entries + first);
        for (int half = 0; half < 2; half++) {
            found.halves[half] ^= _mm256_shuffle_epi8(sixteen ^ previous, indexes[half]);
            indexes[half] = _mm256_sub_epi8(indexes[half], _mm256_set1_epi8(16));
        }
        previous = sixteen;
    }
    return found;
}

INLINE Bytes add_bytes(Bytes sums, Bytes more) {
    for (int half = 0; half < 2; half++)
        sums.halves[half] = _mm256_adds_epu8(sums.halves[half], more.halves[half]);
    return sums;
}

INLINE Bytes look_up_4bit(const uint8_t *entries, const uint8_t *codes) {
    Bytes found;
    __m256i nibble = _mm256_set1_epi8(15);
    for (size_t half = 0; half < 2; half++) {
        __m256i packed = load_integers(codes + 32 * half);
        found.halves[half] = _mm256_adds_epu8(
            _mm256_shuffle_epi8(load_sixteen(entries), packed & nibble),
            _mm256_shuffle_epi8(load_sixteen(entries + 16), _mm256_srli_epi16(packed, 4) & nibble));
    }
    return found;
}

INLINE Words add_words(Words sums, Bytes more) {
    for (int half = 0; half < 2; half++) {
        sums.even[half] = _mm256_adds_epu16(sums.even[half], more.halves[half] & _mm256_set1_epi16(255));
        sums.odd[half] = _mm256_adds_epu16(sums.odd[half], _mm256_srli_epi16(more.halves[half], 8));
    }
    return sums;
}

INLINE uint64_t bytes_within(Bytes sums, uint32_t limit) {
    uint64_t within = 0;
    for (int half = 0; half < 2; half++) {
        __m256i excess = _mm256_subs_epu8(sums.halves[half], _mm256_set1_epi8((char)limit));
        within |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(excess, _mm256_setzero_si256()))
                  << (32 * half);
    }
    return within;
}

/* Two bits for each word. */
INLINE uint32_t word_pairs_within(__m256i words, uint32_t limit) {
    __m256i excess = _mm256_subs_epu16(words, _mm256_set1_epi16((short)limit));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi16(excess, _mm256_setzero_si256()));
}

INLINE uint64_t words_within(Words sums, uint32_t limit) {
    uint64_t within = 0;
    for (int half = 0; half < 2; half++)
        within |= (uint64_t)((word_pairs_within(sums.even[half], limit) & 0x55555555U) |
                             (word_pairs_within(sums.odd[half], limit) & 0xaaaaaaaaU))
                  << (32 * half);
    return within;
}

INLINE bool any_word_within(Words sums, uint32_t limit) {
    __m256i min = _mm256_min_epu16(_mm256_min_epu16(sums.even[0], sums.odd[0]),
                                   _mm256_min_epu16(sums.even[1], sums.odd[1]));
    return word_pairs_within(min, limit) != 0;
}

INLINE uint64_t integers_within(const void *integers, int32_t limit) {
    __m256i beyond = _mm256_cmpgt_epi32(load_integers(integers), _mm256_set1_epi32(limit));
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(beyond)) ^ 255U;
}

INLINE uint32_t min_excess(const int32_t *keys, int32_t floor) {
    __m256i floors = _mm256_set1_epi32(floor);
    __m256i eight = _mm256_min_epu32(_mm256_sub_epi32(load_integers(keys), floors),
                                     _mm256_sub_epi32(load_integers(keys + 8), floors));
    __m128i four = _mm_min_epu32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
    __m128i two = _mm_min_epu32(four, _mm_shuffle_epi32(four, 0x4e));
    return (uint32_t)_mm_cvtsi128_si32(_mm_min_epu32(two, _mm_shuffle_epi32(two, 0xb1)));
}

INLINE Floats splat_float(float value) {
    return _mm256_set1_ps(value);
}

INLINE Floats min_floats(Floats a, Floats b) {
    return _mm256_min_ps(a, b);
}

INLINE Floats max_floats(Floats a, Floats b) {
    return _mm256_max_ps(a, b);
}

INLINE Floats abs_floats(Floats values) {
    return _mm256_andnot_ps(_mm256_set1_ps(-0.0F), values);
}

INLINE void store_bytes(uint8_t *to, Floats values) {
    __m256i whole = _mm256_cvttps_epi32(values);
    __m128i words = _mm_packus_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(words, words));
}

INLINE Doubles splat_double(double value) {
    return _mm256_set1_pd(value);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
    return _mm256_max_pd(a, b);
}

INLINE Doubles min_doubles(Doubles a, Doubles b) {
    return _mm256_min_pd(a, b);
}

INLINE Doubles abs_doubles(Doubles values) {
    return _mm256_andnot_pd(_mm256_set1_pd(-0.0), values);
}

INLINE Doubles widen(const float *from) {
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
}

INLINE Doubles gather_doubles(const void *const *rows, uint32_t at) {
    return _mm256_setr_pd(((const double *)rows[0])[at], ((const double *)rows[1])[at],
                          ((const double *)rows[2])[at], ((const double *)rows[3])[at]);
}

enum { PRODUCT_BYTES = 32, PRODUCT_ROWS = 2 };
typedef int32_t Products __attribute__((vector_size(32)));

/* Two products of 7-bit codes cannot saturate 16 bits. */
INLINE Products add_products(Products sum, const uint8_t *a, const uint8_t *b) {
    return sum + (Products)_mm256_madd_epi16(_mm256_maddubs_epi16(load_integers(a), load_integers(b)),
                                             _mm256_set1_epi16(1));
}

INLINE void total_products(const Products *sums, int32_t *totals) {
    __m256i halves = _mm256_hadd_epi32(_mm256_hadd_epi32((__m256i)sums[0], (__m256i)sums[1]),
                                       _mm256_hadd_epi32((__m256i)sums[2], (__m256i)sums[3]));
    _mm_storeu_si128((__m128i *)totals,
                     _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
}

#include "kernel/loops.h"

#undef ROUTINE
#undef INLINE

const Kernel *kernel_avx2(void) {
    return &loops;
}
#endif
