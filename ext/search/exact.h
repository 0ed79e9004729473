#ifndef AURAKNN_EXACT_H
#define AURAKNN_EXACT_H

#include "search/searcher.h"

/* Hands the rerank queue every row that no lower bound rules out. */
Status choose_by_bounds(Searcher *searcher);

#endif
