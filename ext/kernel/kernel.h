/* The inner loops, once for each instruction set. Every kernel returns the same bits. */
#ifndef AURAKNN_KERNEL_H
#define AURAKNN_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* CMM columns stored and scanned together: an attribute's codes fill a cache line, and their hits a word. */
enum { LEAF_ROWS = 64 };

/* Boxes bounded together: their floats for one end of one axis fill a cache line. */
enum { FANOUT = 16 };

/* Entries in an attribute's look-up table: what one byte shuffle can look up. */
enum { MAX_CODES = 64 };

/*
 * The most attributes that get 8-bit sums. Rounding down costs each entry half a unit on average, which at
 * this many is already a twentieth of the greatest limit.
 */
enum { MAX_NARROW = 24 };

enum {
    ROW_BATCH = 8,     /* doubles in the widest vector; row lists are readable up to a multiple of it */
    RANK_BATCH = 32,   /* keys in two of the widest vectors */
    ABANDON_SPAN = 16, /* attributes between checks of whether a leaf is too far; a check costs about one */
    LOOK_AHEAD = 48,   /* attributes by which a prefetch leads its look-up, to cover a read from memory */
    BLOCK_POINTS = 16, /* points measured together, a cache line for each dimension */
    CODE_STRIDE = 64,  /* a point's 7-bit codes are padded to whole vectors of the widest kind */
    CODE_TILE = 4      /* such points are multiplied this many by this many, whose sums fit in registers */
};

/* As a `code_span`: each byte has two codes. The low picks from 16 entries, and the high from the next 16. */
enum { CODES_4BIT = 0 };

/*
 * A query along one attribute: a value at `x` lies min(|x - at| * gain, cap) away, and a missing one `gap`
 * away. That is no more than the cap, and equals it if no value is missing.
 */
typedef struct Term {
    float at, gain, cap, gap;
} Term;

typedef struct Terms {
    const Term *items;
    uint32_t count;
    bool squared;
    bool has_gaps; /* if not, each term's gap is its cap */
} Terms;

/* What the CMM's papers call the input vector: for each attribute, MAX_CODES small integers. */
typedef struct LookupTable {
    const uint8_t *entries;
    const uint32_t
        *order; /* if `wide`: the attributes in order of summing, and LOOK_AHEAD more to prefetch */
    bool wide;  /* sums have 16 bits */
    uint32_t attributes;
    uint32_t code_span; /* no stored code reaches this; or CODES_4BIT */
    uint32_t limit;     /* below the value at which sums saturate */
} LookupTable;

/* Terms in double precision: min(weight * |x - value| / scale, cap), and `gap` where x is NaN. */
typedef struct Measure {
    const double *value, *weight, *scale, *cap, *gap;
    bool squared;
    bool has_gaps; /* if not, a NaN costs the cap */
} Measure;

typedef struct Elements {
    const void *items;
    uint32_t count;
    bool doubles; /* or else floats */
} Elements;

/* Scaled points. Numeric dimensions come first; a category that differs costs its penalty. */
typedef struct Space {
    uint32_t numeric, dimensions;
    const float *penalties;
    bool squared;
    bool has_gaps; /* NaN, which then costs nothing */
} Space;

typedef struct Kernel {
    const char *name;

    /*
     * Fast-scan, as in Andre, Kermarrec and Le Scouarnec's PQ Fast Scan: sums each row's entries by byte
     * shuffles. Bit r of hits[leaf] is set if row r is within the limit. Returns the `leaves` that have hits.
     */
    uint64_t (*fast_scan)(const LookupTable *table, const uint8_t *codes, uint64_t leaves, uint64_t *hits);
    /*
     * Each entry is the least term over a code's range (MAX_CODES lows, then highs), scaled, rounded down. An
     * empty range gets the cap.
     */
    void (*fill_table)(Terms terms, const float *ranges, uint32_t code_span, float scale, uint8_t *entries);

    /*
     * `boxes` has FANOUT lows and FANOUT highs for each term. A key is a bound's bits with the last four
     * replaced by its lane, so keys sort as bounds do, all differ, and say which box they belong to.
     */
    void (*bound_boxes)(Terms terms, const float *boxes, int32_t *keys);
    /* The least key from `floor` up, or else INT32_MAX. */
    int32_t (*min_key)(const int32_t *keys, int32_t floor);
    uint64_t (*keys_within)(const int32_t *keys, int32_t limit);
    /* There are LEAF_ROWS coordinates for each term. Both return the rows within the limit. */
    uint64_t (*bound_rows)(Terms terms, const float *coordinates, float limit, float *bounds);
    uint64_t (*rows_within)(const float *bounds, float limit);

    /* How many keys are less than each. They are below 2^31. Both arrays have room for whole RANK_BATCHes. */
    void (*rank_keys)(const uint32_t *keys, uint32_t count, uint32_t *ranks);

    /* Sums each row's first `attributes` doubles in order, as a plain loop would. */
    void (*sum_scalars)(const Measure *measure, uint32_t attributes, const void *const *rows, uint32_t count,
                        double *sums);
    /* Ignores scale, cap and gap. It may stop early with any sum above `limit`. */
    double (*sum_vector)(const Measure *measure, Elements vector, double limit);
    /* products = {vector . query, vector . vector} */
    void (*multiply_vector)(const double *query, Elements vector, double *products);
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
