// A seeded random table in memory, which the core reads as it would a table of SQLite's.
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "base/hash.h"
#include "search/search.h"
#include "support/scratch.h"
#include "support/suite.h"

#define WHOLE_CACHE UINT64_MAX
#define ALLOCATE(type, count) ((type *)scratch_alloc((size_t)(count) + 1, sizeof(type)))
#define MUST(call) REQUIRE((call) == STATUS_OK, "%s failed", #call)

enum { L2, L1, COSINE };

// `shapes` has a letter for each column; a capital makes a fifth of its cells missing.
//   u  uniform in [0, 1)       s  skewed over many magnitudes     t  tied: integers 0 to 4
//   k  constant                o  far from 0, beside its spread   b  in two tight clumps, far apart
//   c  one of six categories, which share three hashes            v, w  vectors of 12 and of 70 floats
//   h  heavy tails             e  uniform, with rare typos        z  nearly always 0
//   p  places worldwide        q  places in a town                d  a vector of 19 doubles
typedef struct {
    const char *shapes;
    uint32_t rows;
    int metric;
    Normalize normalize;
    uint32_t bins; // 20 if not given
    bool weighted;
} Recipe;

typedef struct {
    RowSource source;
    Layout layout;
    const char *shapes;
    uint64_t random;
    uint32_t capacity; // positions; the first `rows` start out present
    bool *present;
    uint8_t *rows;
    uint64_t scans, fetches, polls, polled_microseconds;
} Sample;

// It is freed when the test ends.
Sample *sample_create(Recipe recipe, uint64_t seed);
void sample_random_row(Sample *sample, void *row);

static inline void *sample_row(const Sample *sample, uint32_t position) {
    return sample->rows + position * sample->layout.row_size;
}

// Ids are spaced out, and some are negative.
static inline int64_t sample_id(uint32_t position) {
    return 3 * (int64_t)position - 100;
}

static inline uint32_t sample_position(int64_t id) {
    return (uint32_t)((id + 100) / 3);
}

Model *sample_build(Sample *sample, uint64_t budget);

// Aims at a new random row or, half the time, at one of the table's.
void sample_aim(Sample *sample, Probe *probe);

// The distance from the probe to one row, with no bound or limit involved.
double true_distance(const Probe *probe, const void *row);

// Searches, and requires the answer that measuring every row of the sample and sorting them gives.
void expect_brute_force(Sample *sample, Searcher *searcher, const Request *request);

void expect_no_flaw(const Model *model);
int compare_neighbors(const void *a, const void *b);

typedef struct {
    uint8_t *bytes;
    size_t size;
} Stored;

Stored store_model(Model *model);
Status load_model(const Layout *layout, Stored stored, Model **model);

#endif
