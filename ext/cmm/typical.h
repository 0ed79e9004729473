/* The mean and deviation of each attribute's tame values, which say what a gap costs. */
#ifndef AURAKNN_TYPICAL_H
#define AURAKNN_TYPICAL_H

#include "cmm/model.h"

/* Up to this many tame values, they are exact. Beyond it they are rounded, as sums.h explains. */
enum { MOST_UNROUNDED_VALUES = 4096 };

typedef enum { TYPICAL_FOR_GAPS, TYPICAL_OF_NUMBERS_TOO } TypicalNeed;

/* A vector has them only where it has gaps, and a category never. */
bool typical_is_wanted(const Model *model, const Column *column, TypicalNeed need);

/* Fills in each wanted profile's `typical`, if it is NaN. The fences must be settled. */
Status typical_settle(Model *model, RowSource *source, TypicalNeed need);

#endif
