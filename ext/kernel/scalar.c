/* Plain C, for any CPU. It is also the definition of what the other vocabularies compute. */
#include "base/bits.h"
#include "kernel/kernel.h"

#include <math.h>

#define ROUTINE static
#define INLINE static inline

static const char kernel_name[] = "scalar";

enum { FLOAT_LANES = 1, DOUBLE_LANES = 1 };
typedef float Floats;
typedef double Doubles;
typedef struct {
    uint8_t rows[LEAF_ROWS];
} Bytes;
typedef struct {
    uint16_t rows[LEAF_ROWS];
} Words;

INLINE Bytes look_up(const uint8_t *entries, uint32_t span, const uint8_t *codes) {
    (void)span;
    Bytes found;
    for (int row = 0; row < LEAF_ROWS; row++) found.rows[row] = entries[codes[row]];
    return found;
}

INLINE Bytes add_bytes(Bytes sums, Bytes more) {
    for (int row = 0; row < LEAF_ROWS; row++)
        sums.rows[row] = (uint8_t)LESSER(sums.rows[row] + more.rows[row], UINT8_MAX);
    return sums;
}

INLINE Bytes look_up_4bit(const uint8_t *entries, const uint8_t *codes) {
    Bytes found;
    for (int row = 0; row < LEAF_ROWS; row++)
        found.rows[row] =
            (uint8_t)LESSER(entries[codes[row] % 16] + entries[16 + codes[row] / 16], UINT8_MAX);
    return found;
}

INLINE Words add_words(Words sums, Bytes more) {
    for (int row = 0; row < LEAF_ROWS; row++)
        sums.rows[row] = (uint16_t)LESSER(sums.rows[row] + more.rows[row], UINT16_MAX);
    return sums;
}

INLINE uint64_t words_within(Words sums, uint32_t limit) {
    uint64_t within = 0;
    for (int row = 0; row < LEAF_ROWS; row++) within |= (uint64_t)(sums.rows[row] <= limit) << row;
    return within;
}

INLINE uint64_t bytes_within(Bytes sums, uint32_t limit) {
    return words_within(add_words((Words){0}, sums), limit);
}

INLINE bool any_word_within(Words sums, uint32_t limit) {
    return words_within(sums, limit) != 0;
}

INLINE uint64_t integers_within(const void *integers, int32_t limit) {
    int32_t integer = 0;
    memcpy(&integer, integers, sizeof integer);
    return integer <= limit;
}

INLINE uint32_t min_excess(const int32_t *keys, int32_t floor) {
    uint32_t min = UINT32_MAX;
    for (int lane = 0; lane < FANOUT; lane++) min = LESSER((uint32_t)(keys[lane] - floor), min);
    return min;
}

INLINE Floats splat_float(float value) {
    return value;
}

INLINE Floats min_floats(Floats a, Floats b) {
    return LESSER(a, b);
}

INLINE Floats max_floats(Floats a, Floats b) {
    return GREATER(a, b);
}

INLINE Floats abs_floats(Floats values) {
    return fabsf(values);
}

INLINE void store_bytes(uint8_t *to, Floats values) {
    *to = (uint8_t)values;
}

INLINE Doubles splat_double(double value) {
    return value;
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
    return GREATER(a, b);
}

INLINE Doubles min_doubles(Doubles a, Doubles b) {
    return LESSER(a, b);
}

INLINE Doubles abs_doubles(Doubles values) {
    return fabs(values);
}

INLINE Doubles widen(const float *from) {
    return *from;
}

INLINE Doubles gather_doubles(const void *const *rows, uint32_t at) {
    return ((const double *)rows[0])[at];
}

enum { PRODUCT_BYTES = CODE_STRIDE, PRODUCT_ROWS = 1 };
typedef int32_t Products;

INLINE Products add_products(Products sum, const uint8_t *a, const uint8_t *b) {
    for (int i = 0; i < PRODUCT_BYTES; i++) sum += a[i] * b[i];
    return sum;
}

INLINE void total_products(const Products *sums, int32_t *totals) {
    memcpy(totals, sums, CODE_TILE * sizeof *totals);
}

#include "kernel/loops.h"

#undef ROUTINE
#undef INLINE

const Kernel *kernel_scalar(void) {
    return &loops;
}
