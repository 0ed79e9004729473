/* Lloyd's first step: points go to their nearest centre. */
#ifndef AURAKNN_LLOYD_ASSIGN_H
#define AURAKNN_LLOYD_ASSIGN_H

#include "analysis/clusters/lloyd.h"

bool lloyd_uses_graph(const Lloyd *lloyd);

/* Copies `centres` into `centre_blocks`. */
void lloyd_block_centres(Lloyd *lloyd);

/* Each fills `nearest`. With `relink`, the second finds the centres' neighbours again. */
Status lloyd_assign_fully(Lloyd *lloyd);
Status lloyd_assign_quickly(Lloyd *lloyd, bool relink);

#endif
