/* The memory behind a model's cache. cache.h says what goes into it. */
#ifndef AURAKNN_CACHE_ARRAYS_H
#define AURAKNN_CACHE_ARRAYS_H

#include "base/memory.h"

/* The bytes that one leaf takes in each array. */
typedef struct CacheShape {
    size_t rows, coordinates, codes_4bit;
} CacheShape;

/* Empty when zeroed. */
typedef struct Cache {
    Arena arena;
    CacheShape shape;
    uint32_t leaves;     /* it holds the model's first so many */
    uint8_t *rows;       /* [slot]: true values, as in layout.h */
    float *coordinates;  /* [leaf][axis][LEAF_ROWS] */
    uint8_t *codes_4bit; /* [leaf][pair of attributes][LEAF_ROWS], or NULL where they would not pay */
} Cache;

/* Both leave the new cache empty on failure. Created arrays are not cleared. */
Status cache_arrays_create(Cache *cache, CacheShape shape, uint32_t leaves);
Status cache_arrays_copy(const Cache *cache, Cache *copy);
void cache_arrays_free(Cache *cache);

#endif
