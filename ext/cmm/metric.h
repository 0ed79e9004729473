/* The metrics. All that tells one from another is in this table. */
#ifndef AURAKNN_METRIC_H
#define AURAKNN_METRIC_H

#include <stdbool.h>

/*
 * Bounds and whole-table methods see rows as points. The *length* between two points is Euclidean or else a
 * plain sum of differences; a metric's distance rises with it.
 */
typedef struct Metric {
    const char *name;
    bool euclidean;    /* lengths are roots of summed squares, so a mean is the best centre */
    bool root_of_sum;  /* the distance is itself such a root, of the columns' terms */
    bool unit_vectors; /* a row is one vector, and its point is that vector scaled to length 1 */
    double (*length_of)(double distance);
    double (*distance_of)(double length);
} Metric;

/* The first is the default. The last has no name. */
extern const Metric metrics[];

#endif
