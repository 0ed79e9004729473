#include "cmm/metric.h"

#include <math.h>
#include <stddef.h>

static double unchanged(double distance) {
    return distance;
}

/* Between unit vectors, |a - b|^2 = 2 (1 - cos). */
static double chord_of_cosine(double distance) {
    return sqrt(2 * distance);
}

static double cosine_of_chord(double length) {
    return length * length / 2;
}

const Metric metrics[] = {
    {.name = "l2", .euclidean = true, .root_of_sum = true, .length_of = unchanged, .distance_of = unchanged},
    {.name = "l1", .length_of = unchanged, .distance_of = unchanged},
    {.name = "cosine",
     .euclidean = true,
     .unit_vectors = true,
     .length_of = chord_of_cosine,
     .distance_of = cosine_of_chord},
    {.name = NULL},
};
