/* Finds what each field holds, from the options or else from its first values. */
#ifndef AURAKNN_SHAPES_H
#define AURAKNN_SHAPES_H

#include "source/source.h"

/* Refuses a `types` that names no type, or that another option contradicts. */
Status source_check_types(Source *source);

/* Gives a shape to each field that has none, if anything tells it. */
Status source_discover_shapes(Source *source);

#endif
