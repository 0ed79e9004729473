/* The kinds whose cell is one number or one category. */
#ifndef AURAKNN_SCALARS_H
#define AURAKNN_SCALARS_H

#include "source/reader.h"

KindRecogniser recognise_plain, recognise_boolean;
KindReader read_plain, read_boolean, read_log, read_category, read_category_with_gaps, read_latitude,
    read_longitude;
KindExplainer explain_plain, explain_boolean, explain_log, explain_degrees;
KindWriter write_plain, write_boolean, write_log, write_latitude, write_longitude;

/* 1 for the text True, 0 for False, and otherwise -1. */
int cell_truth(const Cell *cell);

#endif
