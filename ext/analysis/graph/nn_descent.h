/*
 * NN-descent (Dong, Charikar and Li): a neighbour's neighbour is likely a neighbour. Each round joins every
 * point's neighbours, in both directions, with one another. Two that were both there before are not compared.
 */
#ifndef AURAKNN_NN_DESCENT_H
#define AURAKNN_NN_DESCENT_H

#include "analysis/graph/local_join.h"

/* Improves full lists. The indexes of `order` are all the points, with near ones together. */
Status nn_descent(const LocalJoin *join, const uint64_t *order);

#endif
