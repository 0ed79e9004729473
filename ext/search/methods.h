/* The ways to choose candidates. Each hands them to the rerank queue. */
#ifndef AURAKNN_METHODS_H
#define AURAKNN_METHODS_H

#include "search/search.h"

Status choose_by_bounds(Searcher *searcher);
Status choose_by_l_max(Searcher *searcher);

#endif
