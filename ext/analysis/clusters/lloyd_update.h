/* Lloyd's second step: centres go to their points' mean, or commonest category. */
#ifndef AURAKNN_LLOYD_UPDATE_H
#define AURAKNN_LLOYD_UPDATE_H

#include "analysis/clusters/lloyd.h"

/* Makes `nearest` the assignment, with no cluster empty, and moves the centres. `moves` is of points. */
Status lloyd_update(Lloyd *lloyd, uint32_t *moves);

/* Sets the centres' categories alone, for an assignment that has been changed from outside. */
Status lloyd_vote_afresh(Lloyd *lloyd);

/* Under a metric of unit vectors, makes a mean into one. */
void lloyd_project_mean(const Lloyd *lloyd, double *mean);

/* Puts a centre at `spare_coordinates`, and returns how far that moved it. */
float lloyd_move_centre(Lloyd *lloyd, uint32_t centre);

#endif
