/*
 * Searches from stored rows, one after another. In a heap of equal rows each search would go through the
 * whole heap to settle ties by id, so the heap's answer is kept for the next row, which in kd order is likely
 * its twin.
 */
#ifndef AURAKNN_DUPLICATES_H
#define AURAKNN_DUPLICATES_H

#include "search/search.h"

/*
 * As `search`, for a request that sets only method, k, margin, skip and enough. The probe is aimed at `skip`.
 */
Status search_from_row(Searcher *searcher, const Request *request);

/* From the aimed probe, the distance to the nearest row that differs, or 0 if there is none. */
Status search_past_duplicates(Searcher *searcher, double *distance);

#endif
