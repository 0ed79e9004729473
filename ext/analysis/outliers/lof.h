/*
 * The local outlier factor (Breunig, Kriegel, Ng and Sander): the mean density about a row's neighbours, over
 * its own. A row's density rests on its neighbours' k-distances, so one factor may take 1 + k + k * k
 * searches.
 */
#ifndef AURAKNN_LOF_H
#define AURAKNN_LOF_H

#include "analysis/outliers/scorer.h"

/* Of the new record that the probe is aimed at. */
Status lof_of_record(Scorer *scorer, Searcher *searcher, Score *score);

/* Leaves each row scored in `scorer->known`. */
Status lof_of_rows(Scorer *scorer, Searcher *searcher, RowList rows);

#endif
