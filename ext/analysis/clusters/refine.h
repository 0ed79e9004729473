/*
 * The end of k-means, in double precision: exact means, and each row at its truly nearest one. That is
 * usually one step. Where floats prove to have blurred the rows, it seeds and iterates all over again.
 */
#ifndef AURAKNN_REFINE_H
#define AURAKNN_REFINE_H

#include "analysis/clusters/lloyd.h"

/* After `lloyd_converge`. Clusters keep Lloyd's numbers, and `lloyd` is left fit only for freeing. */
Status refine_clusters(Lloyd *lloyd, uint64_t *random, Clustering *clustering);

#endif
