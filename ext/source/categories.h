/* Decides whether NA and the like are categories or gaps. */
#ifndef AURAKNN_CATEGORIES_H
#define AURAKNN_CATEGORIES_H

#include "source/source.h"
#include "source/table.h"

/* They are gaps in a categorical field if the table's numeric columns spell their gaps the same way. */
Status source_choose_category_kinds(Source *source, const Table *table);

#endif
