/*
 * Which values are wild. Of a column's n values, its hinges have m = max(1, n / 100) others beyond them, and
 * its span is from one hinge to the other. A value more than three spans beyond a hinge is wild. The three
 * axes of a place share the widest span, since a town may be nearly flat along one of them.
 *
 * The hinges are seldom needed exactly. The counts under the codes bracket them, which for most columns shows
 * that nothing is wild, or that a stray value is. Only the others have their tails listed as deep as the
 * hinges.
 */
#ifndef AURAKNN_FENCES_H
#define AURAKNN_FENCES_H

#include "cmm/model.h"

/* Sets each profile's `tame` and `wild`, and fits its window to them. The extents must be exact. */
Status fences_settle(Model *model, RowSource *source);

/* Sets `tame` roughly, from the extents, the bins and a sample, before any row has a slot. */
void fences_guess(Model *model, const void *const *sample, uint32_t count);

/* The slots whose values in a column are wild, in no order, in an array that the caller frees. */
Status fences_list_wild(const Model *model, const Column *column, uint32_t **slots, uint32_t *count);

#endif
