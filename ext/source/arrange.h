/* From a source's fields to the core's columns. */
#ifndef AURAKNN_ARRANGE_H
#define AURAKNN_ARRANGE_H

#include "source/source.h"

/* Call whenever the table's name or its fields have changed. */
Status source_arrange(Source *source);

/* As a JSON string. A place has both its fields' names, with a comma between. */
void append_column_name(sqlite3_str *json, const Source *source, uint32_t column);

#endif
