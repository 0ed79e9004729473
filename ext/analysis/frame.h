/* Chooses the points' dimensions, and the origin and unit with which floats tell most of them apart. */
#ifndef AURAKNN_FRAME_H
#define AURAKNN_FRAME_H

#include "analysis/points.h"

/* `points` needs freeing whether or not this succeeds. */
Status points_prepare(Points *points, const Job *job);

#endif
