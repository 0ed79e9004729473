/* What the schema says about a source table. */
#ifndef AURAKNN_TABLE_H
#define AURAKNN_TABLE_H

#include "host/host.h"

typedef struct TableColumn {
    char *name, *type;
    bool primary_key, foreign_key;
} TableColumn;

typedef struct Table {
    char *name; /* as the schema spells it */
    TableColumn *columns;
    size_t count, capacity;
    bool has_unique_index; /* through which REPLACE can delete a row without firing a trigger */
    bool has_key_index;    /* so its primary key is not the rowid */
} Table;

/* Refuses anything but an ordinary table with rowids. `table` needs freeing whether or not this succeeds. */
Status table_describe(Table *table, Host *host, const char *schema, const char *name);
void table_free(Table *table);

/* NULL if there is none of that name. */
TableColumn *table_column(const Table *table, const char *name);
/* The same for a name that a user wrote: see `name_matches`. */
TableColumn *table_column_meant(const Table *table, const char *written);
bool column_has_numeric_type(const TableColumn *column);
bool table_name_means_rowid(const Table *table, const char *name);
/* NULL if columns hide every name for it. */
const char *table_rowid_name(const Table *table);

#endif
