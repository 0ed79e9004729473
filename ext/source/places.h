/* Pairs the fields of a new index into places, by `geo` or by their names. */
#ifndef AURAKNN_PLACES_H
#define AURAKNN_PLACES_H

#include "source/source.h"

/* The other fields' shapes have been discovered. */
Status source_pair_places(Source *source);

#endif
