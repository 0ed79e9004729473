#ifndef AURAKNN_L_MAX_H
#define AURAKNN_L_MAX_H

#include "search/searcher.h"

/* Hands the rerank queue the rows that one of the paper's recalls picks. They may miss a neighbour. */
Status choose_by_l_max(Searcher *searcher);

#endif
