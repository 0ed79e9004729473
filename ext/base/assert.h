/*
 * Invariants. Only the tests' build, which defines AURAKNN_CHECKED, evaluates them: a release lives in
 * someone else's process and must never abort it, whether or not that defines NDEBUG.
 */
#ifndef AURAKNN_ASSERT_H
#define AURAKNN_ASSERT_H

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

#endif
