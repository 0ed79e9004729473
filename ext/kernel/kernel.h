/* The inner loops, once for each instruction set. Every kernel returns the same bits. */
#ifndef AURAKNN_KERNEL_H
#define AURAKNN_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LEAF_ROWS = 64,    /* CMM columns stored and recalled together */
    FANOUT = 16,       /* boxes bounded together */
    MAX_CODES = 64,    /* entries of an attribute's input vector: what one byte shuffle can look up */
    MAX_NARROW = 24,   /* the most attributes for which 8-bit sums are fine enough */
    ROW_BATCH = 8,     /* row lists are readable up to a multiple of this */
    ABANDON_SPAN = 16, /* attributes between two checks of whether a leaf is already too far */
    PAIRED_CODES =
        0, /* each byte has two 4-bit codes: the low one picks from 16 entries, the high from the next 16 */
    LOOK_AHEAD = 48,   /* an input's order is readable this far past its end */
    BLOCK_POINTS = 16, /* points measured together: [dimension][BLOCK_POINTS] */
    CODE_STRIDE = 64,  /* a point's 7-bit codes are padded to a multiple of this */
    CODE_TILE = 4      /* such points are multiplied this many by this many */
};

/* A query along one attribute: a value at `x` lies min(|x - at| * gain, cap) away. */
typedef struct Term {
    float at, gain, cap;
} Term;

typedef struct Terms {
    const Term *items;
    uint32_t count;
    bool squared;
} Terms;

/* The CMM's input vector: for each attribute, MAX_CODES small integers. */
typedef struct Input {
    const uint8_t *entries;
    const uint32_t *order; /* attributes, the most telling first; read only if `wide` */
    bool wide;             /* sums have 16 bits */
    uint32_t attributes;
    uint32_t code_span; /* no stored code reaches this; or PAIRED_CODES */
    uint32_t limit;     /* below the sums' greatest value */
} Input;

/* The same in double precision: min(weight * |x - value| / scale, cap), and `cap` where x is NaN. */
typedef struct Measure {
    const double *value, *weight, *scale, *cap;
    bool squared;
} Measure;

/*
 * Points that are already scaled. Numeric dimensions come first; a category that differs costs its penalty.
 */
typedef struct Space {
    uint32_t numeric, dimensions;
    const float *penalties;
    bool squared;
    bool has_gaps; /* NaN, which then costs nothing */
} Space;

typedef struct Kernel {
    const char *name;

    /* Bit r of hits[leaf] is set if row r sums to at most the limit. Returns the `leaves` that have hits. */
    uint64_t (*recall)(const Input *input, const uint8_t *codes, uint64_t leaves, uint64_t *hits);
    /*
     * entries = the least term over each code's range (MAX_CODES lows, then highs), scaled and rounded down.
     */
    void (*fill_input)(Terms terms, const float *ranges, uint32_t code_span, float scale, uint8_t *entries);

    /* `boxes` has FANOUT lows and FANOUT highs for each term. A key is a bound's bits, ending in its lane. */
    void (*bound_boxes)(Terms terms, const float *boxes, int32_t *keys);
    /* The least key from `floor` up, or else INT32_MAX. */
    int32_t (*least_key)(const int32_t *keys, int32_t floor);
    uint64_t (*keys_within)(const int32_t *keys, int32_t limit);
    /* `sketch` has LEAF_ROWS coordinates for each term. Both return the rows within the limit. */
    uint64_t (*bound_rows)(Terms terms, const float *sketch, float limit, float *bounds);
    uint64_t (*rows_within)(const float *bounds, float limit);

    /* How many keys are less than each. They are below 2^31, and both arrays have room up to a multiple
     * of 32. */
    void (*rank_keys)(const uint32_t *keys, uint32_t count, uint32_t *ranks);

    /* Sums each row's first `attributes` doubles in order, as a plain loop would. */
    void (*sum_scalars)(const Measure *measure, uint32_t attributes, const void *const *rows, uint32_t count,
                        double *sums);
    /* Ignores scale and cap. It may stop early with any sum above `limit`. */
    double (*sum_vector)(const Measure *measure, const float *vector, uint32_t length, double limit);
    /* products = {vector . query, vector . vector} */
    void (*multiply_vector)(const double *query, const float *vector, uint32_t length, double *products);
    /* Sums of terms, from one point to each point of some blocks. */
    void (*measure_blocks)(const Space *space, const float *point, const float *blocks, uint32_t count,
                           float *sums);
    /* Lowers each of so many blocks' worth of values to its ceiling, and adds them up. */
    float (*lower_and_sum)(float *values, const float *ceilings, uint32_t blocks);
    /* products[CODE_TILE * i + j] = left[i] . right[j] */
    void (*multiply_codes)(const uint8_t *const *left, const uint8_t *const *right, uint32_t size,
                           int32_t *products);
} Kernel;

/* The kernels that this CPU can run, fastest first, and then NULL. */
const Kernel *kernel_available(size_t position);

const Kernel *kernel_scalar(void);
const Kernel *kernel_avx2(void);
const Kernel *kernel_avx512(void);
const Kernel *kernel_neon(void);

#endif
