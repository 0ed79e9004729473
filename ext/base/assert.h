/*
 * Invariants. Only the tests' build, which defines AURAKNN_CHECKED, evaluates them: a release lives in
 * someone else's process and must never abort it, whether or not that defines NDEBUG.
 */
#ifndef AURAKNN_ASSERT_H
#define AURAKNN_ASSERT_H

#include "base/hash.h"

#include <stdbool.h>

#ifdef AURAKNN_CHECKED
#undef NDEBUG
#include <assert.h>
#define CHECKED_BUILD 1
#define ASSERT(invariant) assert(invariant)
#else
#define CHECKED_BUILD 0
/* Still compiled, so that it cannot rot. */
#define ASSERT(invariant) ((void)(0 && (invariant)))
#endif

/*
 * Whether to check an invariant that takes a pass over a table, of about `nanoseconds`. Short checks always
 * run. Longer ones are picked by `seed`, so rarely that on average they cost no more.
 */
static inline bool check_is_due(uint64_t nanoseconds, uint64_t seed) {
    enum { MEAN_CHECK_NANOSECONDS = 4096 }; /* about what the quickest searches take */
    return CHECKED_BUILD && hash_word(seed + 1) % (nanoseconds / MEAN_CHECK_NANOSECONDS + 1) == 0;
}

#endif
