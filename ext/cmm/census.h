/* Counts that the codes alone give: of gaps, of blank rows, and of the rows under each code. */
#ifndef AURAKNN_CENSUS_H
#define AURAKNN_CENSUS_H

#include "cmm/model.h"

void census_reset(Model *model);
/* The slot's codes must be in place. */
void census_add(Model *model, uint32_t slot);
void census_remove(Model *model, uint32_t slot);

/* For a model whose counts have been read: finds which of its rows are searchable. */
void census_find_blank_rows(Model *model);

/* Where the values under a code lie. */
Interval census_code_values(const Model *model, uint32_t attribute, uint32_t code);

/* Where, measured outward, the value lies that has `rank` others beyond it at one side. */
Interval census_ranked(const Model *model, uint32_t attribute, Side side, uint32_t rank);

#endif
