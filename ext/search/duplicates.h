/*
 * Searches from stored rows, one after another. A search from one of many duplicates must visit them all, to
 * settle their ties by id. So its answer is kept for the next row, which in kd order is likely another of
 * them.
 */
#ifndef AURAKNN_DUPLICATES_H
#define AURAKNN_DUPLICATES_H

#include "search/search.h"

/* As `search`, with the probe aimed at `skip`. The request sets only that, method, k, margin and enough. */
Status search_from_row(Searcher *searcher, const Request *request);

#endif
