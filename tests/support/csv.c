#include "support/test.h"

// Unquotes in place the field at `*cursor` and moves past it. `*last` tells whether it ended its line.
static const char *next_field(char **cursor, char separator, bool *last) {
    char *field = *cursor, *from = field, *to = field;
    if (*from == '"') {
        for (from++; *from && (*from != '"' || *++from == '"');) *to++ = *from++;
    }
    for (; *from && *from != separator && *from != '\n'; from++)
        if (from[0] != '\r' || from[1] != '\n') *to++ = *from;
    *last = *from != separator;
    *cursor = from + (*from != '\0');
    *to = '\0';
    return field;
}

void import_csv(sqlite3 *db, const char *table, const char *csv, char separator) {
    char *cursor = text_of("%s", csv);
    const char *columns = "", *slots = "";
    for (bool last = false; !last;) {
        const char *name = next_field(&cursor, separator, &last);
        columns = text_of("%s\"%w\" TEXT%s", columns, *name ? name : "?", last ? "" : ", ");
        slots = text_of("%s?%s", slots, last ? "" : ", ");
    }
    run(db, "SAVEPOINT import; CREATE TABLE %s(%s)", table, columns);
    sqlite3_stmt *insert = prepare(db, "INSERT INTO %s VALUES (%s)", table, slots);
    while (*cursor) {
        bool last = false;
        for (int column = 1; !last; column++)
            sqlite3_bind_text(insert, column, next_field(&cursor, separator, &last), -1, SQLITE_STATIC);
        next_row(insert);
        sqlite3_reset(insert);
        sqlite3_clear_bindings(insert);
    }
    sqlite3_finalize(insert);
    run(db, "RELEASE import");
}

void import_example(sqlite3 *db, const char *name) {
    import_csv(db, name, read_file(text_of("examples/data/%s.csv", name), NULL), ',');
}
