/* NEON on 64-bit Arm: a leaf is four vectors, and TBL looks up all 64 codes. */
#include "base/bits.h"
#include "kernel/kernel.h"

#ifdef __aarch64__
#include <arm_neon.h>
#include <math.h>

#define ROUTINE static
#define INLINE static inline __attribute__((always_inline))

static const char kernel_name[] = "neon";

enum { FLOAT_LANES = 4, DOUBLE_LANES = 2, QUARTERS = 4 };
typedef float32x4_t Floats;
typedef float64x2_t Doubles;
typedef uint8x16x4_t Bytes;
typedef struct {
    uint16x8_t low[QUARTERS], high[QUARTERS];
} Words;

INLINE Bytes look_up(const uint8_t *entries, uint32_t span, const uint8_t *codes) {
    Bytes table = vld1q_u8_x4(entries);
    Bytes found = vld1q_u8_x4(codes);
    uint8x16x2_t front = {{table.val[0], table.val[1]}};
    for (int i = 0; i < QUARTERS; i++)
        found.val[i] = span <= 32 ? vqtbl2q_u8(front, found.val[i]) : vqtbl4q_u8(table, found.val[i]);
    return found;
}

INLINE Bytes add_bytes(Bytes sums, Bytes more) {
    for (int i = 0; i < QUARTERS; i++) sums.val[i] = vqaddq_u8(sums.val[i], more.val[i]);
    return sums;
}

INLINE Bytes look_up_4bit(const uint8_t *entries, const uint8_t *codes) {
    Bytes found = vld1q_u8_x4(codes);
    for (int i = 0; i < QUARTERS; i++)
        found.val[i] = vqaddq_u8(vqtbl1q_u8(vld1q_u8(entries), vandq_u8(found.val[i], vdupq_n_u8(15))),
                                 vqtbl1q_u8(vld1q_u8(entries + 16), vshrq_n_u8(found.val[i], 4)));
    return found;
}

INLINE Words add_words(Words sums, Bytes more) {
    for (int i = 0; i < QUARTERS; i++) {
        sums.low[i] = vqaddq_u16(sums.low[i], vmovl_u8(vget_low_u8(more.val[i])));
        sums.high[i] = vqaddq_u16(sums.high[i], vmovl_high_u8(more.val[i]));
    }
    return sums;
}

/* Gives each passing row its own bit of a byte, then adds neighbours until eight rows share one byte. */
INLINE uint64_t bytes_within(Bytes sums, uint32_t limit) {
    uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    for (int i = 0; i < QUARTERS; i++)
        sums.val[i] = vandq_u8(vcleq_u8(sums.val[i], vdupq_n_u8((uint8_t)limit)), places);
    uint8x16_t fours = vpaddq_u8(vpaddq_u8(sums.val[0], sums.val[1]), vpaddq_u8(sums.val[2], sums.val[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
}

INLINE uint64_t words_within(Words sums, uint32_t limit) {
    uint16x8_t limits = vdupq_n_u16((uint16_t)limit);
    Bytes excess;
    for (int i = 0; i < QUARTERS; i++)
        excess.val[i] =
            vqmovn_high_u16(vqmovn_u16(vqsubq_u16(sums.low[i], limits)), vqsubq_u16(sums.high[i], limits));
    return bytes_within(excess, 0);
}

INLINE bool any_word_within(Words sums, uint32_t limit) {
    uint16x8_t min = vdupq_n_u16(UINT16_MAX);
    for (int i = 0; i < QUARTERS; i++) min = vminq_u16(min, vminq_u16(sums.low[i], sums.high[i]));
    return vminvq_u16(min) <= limit;
}

INLINE uint64_t integers_within(const void *integers, int32_t limit) {
    const uint32x4_t places = {1, 2, 4, 8};
    int32x4_t loaded = vreinterpretq_s32_u8(vld1q_u8(integers));
    return vaddvq_u32(vandq_u32(vcleq_s32(loaded, vdupq_n_s32(limit)), places));
}

INLINE uint32_t min_excess(const int32_t *keys, int32_t floor) {
    uint32x4_t min = vdupq_n_u32(UINT32_MAX);
    for (size_t lane = 0; lane < FANOUT; lane += FLOAT_LANES)
        min = vminq_u32(min, vreinterpretq_u32_s32(vsubq_s32(vld1q_s32(keys + lane), vdupq_n_s32(floor))));
    return vminvq_u32(min);
}

INLINE Floats splat_float(float value) {
    return vdupq_n_f32(value);
}

INLINE Floats min_floats(Floats a, Floats b) {
    return vminnmq_f32(a, b);
}

INLINE Floats max_floats(Floats a, Floats b) {
    return vmaxnmq_f32(a, b);
}

INLINE Floats abs_floats(Floats values) {
    return vabsq_f32(values);
}

INLINE void store_bytes(uint8_t *to, Floats values) {
    uint16x4_t words = vmovn_u32(vcvtq_u32_f32(values));
    uint8x8_t bytes = vmovn_u16(vcombine_u16(words, words));
    memcpy(to, &bytes, FLOAT_LANES);
}

INLINE Doubles splat_double(double value) {
    return vdupq_n_f64(value);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
    return vmaxnmq_f64(a, b);
}

INLINE Doubles min_doubles(Doubles a, Doubles b) {
    return vminnmq_f64(a, b);
}

INLINE Doubles abs_doubles(Doubles values) {
    return vabsq_f64(values);
}

INLINE Doubles widen(const float *from) {
    return vcvt_f64_f32(vld1_f32(from));
}

INLINE Doubles gather_doubles(const void *const *rows, uint32_t at) {
    return (Doubles){((const double *)rows[0])[at], ((const double *)rows[1])[at]};
}

enum { PRODUCT_BYTES = 16, PRODUCT_ROWS = 4 };
typedef uint32x4_t Products;

INLINE Products add_products(Products sum, const uint8_t *a, const uint8_t *b) {
    uint8x16_t left = vld1q_u8(a);
    uint8x16_t right = vld1q_u8(b);
    return vpadalq_u16(sum, vmlal_high_u8(vmull_u8(vget_low_u8(left), vget_low_u8(right)), left, right));
}

INLINE void total_products(const Products *sums, int32_t *totals) {
    vst1q_s32(totals,
              vreinterpretq_s32_u32(vpaddq_u32(vpaddq_u32(sums[0], sums[1]), vpaddq_u32(sums[2], sums[3]))));
}

#include "kernel/loops.h"

#undef ROUTINE
#undef INLINE

const Kernel *kernel_neon(void) {
    return &loops;
}
#endif
