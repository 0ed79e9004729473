#include "source/table.h"

#include "base/memory.h"

void table_free(Table *table) {
    for (size_t i = 0; i < table->count; i++) {
        sqlite3_free(table->columns[i].name);
        sqlite3_free(table->columns[i].type);
    }
    free(table->columns);
    sqlite3_free(table->name);
    *table = (Table){0};
}

TableColumn *table_column(const Table *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (sqlite3_stricmp(table->columns[i].name, name) == 0) return table->columns + i;
    return NULL;
}

TableColumn *table_column_meant(const Table *table, const char *written) {
    TableColumn *column = table_column(table, written);
    for (size_t i = 0; i < table->count && !column; i++)
        if (name_matches(written, table->columns[i].name)) column = table->columns + i;
    return column;
}

bool column_has_numeric_type(const TableColumn *column) {
    const char *type = column->type;
    static const char *const patterns[] = {"%INT%", "%REAL%", "%FLOA%", "%DOUB%", "%NUM%", "%DEC%", "%BOOL%"};
    if (sqlite3_strlike("%DATE%", type, 0) == 0 || sqlite3_strlike("%TIME%", type, 0) == 0) return false;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (sqlite3_strlike(patterns[i], type, 0) == 0) return true;
    return false;
}

bool table_name_means_rowid(const Table *table, const char *name) {
    const TableColumn *column = table_column(table, name);
    return !column || (column->primary_key && !table->has_key_index);
}

const char *table_rowid_name(const Table *table) {
    static const char *const names[] = {"_rowid_", "rowid", "oid"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!table_column(table, names[i])) return names[i];
    for (size_t i = 0; i < table->count; i++)
        if (table_name_means_rowid(table, table->columns[i].name)) return table->columns[i].name;
    return NULL;
}

typedef struct Listing {
    Table *table;
    const char *unfit; /* why it cannot be a source */
} Listing;

static Status take_listing(void *context, sqlite3_stmt *row) {
    Listing *listing = context;
    const char *name = NULL;
    TRY(column_text(row, 0, &name));
    if (sqlite3_column_int(row, 1))
        listing->unfit = "a view, whose rows have no rowids and fire no triggers";
    else if (!sqlite3_column_int(row, 2))
        listing->unfit = "a virtual table, which cannot have triggers";
    return replace_text(&listing->table->name, "%s", name);
}

/* Only a WITHOUT ROWID table is also an index of its own name. */
static Status note_without_rowid(void *context, sqlite3_stmt *row) {
    (void)row;
    ((Listing *)context)->unfit = "a WITHOUT ROWID table, and the index knows rows by their rowids";
    return STATUS_STOP;
}

static Status take_column(void *context, sqlite3_stmt *row) {
    Table *table = context;
    const char *name = NULL;
    const char *type = NULL;
    TRY(column_text(row, 1, &name));
    TRY(column_text(row, 2, &type));
    TRY(RESERVE(table->columns, table->capacity, table->count + 1));
    TableColumn *column = table->columns + table->count++;
    *column = (TableColumn){.primary_key = sqlite3_column_int(row, 5) != 0};
    TRY(replace_text(&column->name, "%s", name));
    return replace_text(&column->type, "%s", type);
}

static Status take_foreign_key(void *table, sqlite3_stmt *row) {
    const char *name = NULL;
    TRY(column_text(row, 3, &name));
    TableColumn *column = table_column(table, name);
    if (column) column->foreign_key = true;
    return SQLITE_OK;
}

static Status take_index(void *context, sqlite3_stmt *row) {
    Table *table = context;
    const char *origin = NULL;
    TRY(column_text(row, 3, &origin));
    table->has_unique_index |= sqlite3_column_int(row, 2) != 0;
    table->has_key_index |= strcmp(origin, "pk") == 0;
    return SQLITE_OK;
}

Status table_describe(Table *table, Host *host, const char *schema, const char *name) {
    *table = (Table){0};
    Listing listing = {table, NULL};
    TRY(host_query(host, take_listing, &listing,
                   "SELECT name, type = 'view', rootpage FROM \"%w\".sqlite_schema "
                   "WHERE type IN ('table', 'view') AND name = %Q COLLATE NOCASE",
                   schema, name));
    if (!table->name)
        return REFUSE(host,
                      "aura_knn: no such table: \"%w\" in database \"%w\"; the source must be an existing "
                      "table in the same "
                      "database as its index (for a temporary table, create temp.NAME)",
                      name, schema);
    if (!listing.unfit)
        TRY(host_query(host, note_without_rowid, &listing, "PRAGMA \"%w\".index_info(%Q)", schema, name));
    if (listing.unfit)
        return REFUSE(host, "aura_knn: \"%w\" is %s; the source must be an ordinary table", name,
                      listing.unfit);
    TRY(host_query(host, take_column, table, "PRAGMA \"%w\".table_xinfo(%Q)", schema, name));
    TRY(host_query(host, take_foreign_key, table, "PRAGMA \"%w\".foreign_key_list(%Q)", schema, name));
    return host_query(host, take_index, table, "PRAGMA \"%w\".index_list(%Q)", schema, name);
}
