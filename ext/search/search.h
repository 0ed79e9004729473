/* Finds a probe's nearest rows in a model. */
#ifndef AURAKNN_SEARCH_H
#define AURAKNN_SEARCH_H

#include "search/searcher.h"

/* Searches from the aimed probe, and leaves the answer in `searcher->nearest`. */
Status search(Searcher *searcher, const Request *request);
/* The same among a list of distinct slots. Of the request's restrictions, `filter` and `ids` do not apply. */
Status search_among(Searcher *searcher, const Request *request, const uint32_t *slots, uint32_t count);

#endif
