/* AVX-512 with VBMI, whose byte permute looks up a whole leaf at once. */
#include "base/bits.h"
#include "kernel/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <math.h>

#define ROUTINE static __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vnni")))
#define INLINE ROUTINE inline __attribute__((always_inline))

static const char kernel_name[] = "avx512";

enum { FLOAT_LANES = 16, DOUBLE_LANES = 8 };
typedef __m512 Floats;
typedef __m512d Doubles;
typedef __m512i Bytes;
typedef struct {
    __m512i even, odd;
} Words;

INLINE Bytes look_up(const uint8_t *entries, uint32_t span, const uint8_t *codes) {
    (void)span;
    return _mm512_permutexvar_epi8(_mm512_loadu_si512(codes), _mm512_loadu_si512(entries));
}

INLINE Bytes add_bytes(Bytes sums, Bytes more) {
    return _mm512_adds_epu8(sums, more);
}

INLINE Bytes look_up_4bit(const uint8_t *entries, const uint8_t *codes) {
    __m512i packed = _mm512_loadu_si512(codes);
    /* The permute reads six bits of an index, so a table that repeats needs no mask. */
    __m512i low = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)entries));
    __m512i high = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)(entries + 16)));
    return add_bytes(_mm512_permutexvar_epi8(packed, low),
                     _mm512_permutexvar_epi8(_mm512_srli_epi16(packed, 4), high));
}

INLINE Words add_words(Words sums, Bytes more) {
    return (Words){_mm512_adds_epu16(sums.even, _mm512_and_si512(more, _mm512_set1_epi16(255))),
                   _mm512_adds_epu16(sums.odd, _mm512_srli_epi16(more, 8))};
}

INLINE uint64_t bytes_within(Bytes sums, uint32_t limit) {
    return _mm512_cmple_epu8_mask(sums, _mm512_set1_epi8((char)limit));
}

INLINE uint64_t words_within(Words sums, uint32_t limit) {
    __m512i limits = _mm512_set1_epi16((short)limit);
    __m512i even = _mm512_maskz_set1_epi16(_mm512_cmple_epu16_mask(sums.even, limits), 0x00ff);
    __m512i odd = _mm512_maskz_set1_epi16(_mm512_cmple_epu16_mask(sums.odd, limits), -0x100);
    return _mm512_movepi8_mask(_mm512_or_si512(even, odd));
}

INLINE bool any_word_within(Words sums, uint32_t limit) {
    return _mm512_cmple_epu16_mask(_mm512_min_epu16(sums.even, sums.odd), _mm512_set1_epi16((short)limit)) !=
           0;
}

INLINE uint64_t integers_within(const void *integers, int32_t limit) {
    return _mm512_cmple_epi32_mask(_mm512_loadu_si512(integers), _mm512_set1_epi32(limit));
}

INLINE uint32_t min_excess(const int32_t *keys, int32_t floor) {
    return _mm512_reduce_min_epu32(_mm512_sub_epi32(_mm512_loadu_si512(keys), _mm512_set1_epi32(floor)));
}

INLINE Floats splat_float(float value) {
    return _mm512_set1_ps(value);
}

INLINE Floats min_floats(Floats a, Floats b) {
    return _mm512_min_ps(a, b);
}

INLINE Floats max_floats(Floats a, Floats b) {
    return _mm512_max_ps(a, b);
}

INLINE Floats abs_floats(Floats values) {
    return _mm512_abs_ps(values);
}

INLINE void store_bytes(uint8_t *to, Floats values) {
    _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8(_mm512_cvttps_epi32(values)));
}

INLINE Doubles splat_double(double value) {
    return _mm512_set1_pd(value);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
    return _mm512_max_pd(a, b);
}

INLINE Doubles min_doubles(Doubles a, Doubles b) {
    return _mm512_min_pd(a, b);
}

INLINE Doubles abs_doubles(Doubles values) {
    return _mm512_abs_pd(values);
}

INLINE Doubles widen(const float *from) {
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
}

/* Separate loads: the gather instruction is slower on most CPUs. */
INLINE Doubles gather_doubles(const void *const *rows, uint32_t at) {
    Doubles gathered = _mm512_setzero_pd();
    for (int lane = 0; lane < DOUBLE_LANES; lane++)
        gathered = _mm512_mask_broadcastsd_pd(gathered, (__mmask8)(1U << lane),
                                              _mm_load_sd((const double *)rows[lane] + at));
    return gathered;
}

enum { PRODUCT_BYTES = 64, PRODUCT_ROWS = 4 };
typedef int32_t Products __attribute__((vector_size(64)));

INLINE Products add_products(Products sum, const uint8_t *a, const uint8_t *b) {
    return (Products)_mm512_dpbusd_epi32((__m512i)sum, _mm512_loadu_si512(a), _mm512_loadu_si512(b));
}

INLINE void total_products(const Products *sums, int32_t *totals) {
    __m512i pairs[2];
    for (size_t i = 0; i < 2; i++)
        pairs[i] = _mm512_add_epi32(_mm512_unpacklo_epi32((__m512i)sums[2 * i], (__m512i)sums[2 * i + 1]),
                                    _mm512_unpackhi_epi32((__m512i)sums[2 * i], (__m512i)sums[2 * i + 1]));
    __m512i fours = _mm512_add_epi32(_mm512_unpacklo_epi64(pairs[0], pairs[1]),
                                     _mm512_unpackhi_epi64(pairs[0], pairs[1]));
    __m256i halves = _mm256_add_epi32(_mm512_castsi512_si256(fours), _mm512_extracti64x4_epi64(fours, 1));
    _mm_storeu_si128((__m128i *)totals,
                     _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
}

#include "kernel/loops.h"

#undef ROUTINE
#undef INLINE

const Kernel *kernel_avx512(void) {
    return &loops;
}
#endif
