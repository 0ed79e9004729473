/* Reads a `query` in any of its forms into a value for each attribute, with NaN for those to ignore. */
#ifndef AURAKNN_QUERY_H
#define AURAKNN_QUERY_H

#include "source/source.h"

/* The numbers of its categories stand for as long as `holds` does. */
Status query_read(Source *source, const Cell *query, Holds *holds, double *values);

#endif
