/* Checks an exact search against brute force, for asserts and tests. It reads no row from the source. */
#ifndef AURAKNN_VERIFY_H
#define AURAKNN_VERIFY_H

#include "search/searcher.h"

/*
 * Whether the last search's answer is in order, obeys its request, and lacks no cached row that was within
 * the limit. Rows that are not cached are taken on trust.
 */
bool answer_is_exact(const Searcher *searcher);

/* The same. On a large model, checked builds look only now and then, and others never. */
bool answer_passes_spot_check(Searcher *searcher);

#endif
