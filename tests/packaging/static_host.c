/* A program with auraknn linked in. Usage: host DATABASE CREATE SELECT QUERY */
#include <sqlite3.h>
#include <stdio.h>

#include "auraknn.h"

int main(int argc, char **argv) {
    if (argc != 5) return 2;
    sqlite3 *db = NULL;
    sqlite3_stmt *search = NULL;
    int code = sqlite3_auto_extension((void (*)(void))sqlite3_auraknn_init);
    if (code == SQLITE_OK) code = sqlite3_open(argv[1], &db);
    if (code == SQLITE_OK) code = sqlite3_exec(db, argv[2], NULL, NULL, NULL);
    if (code == SQLITE_OK) code = sqlite3_prepare_v2(db, argv[3], -1, &search, NULL);
    if (code == SQLITE_OK) code = sqlite3_bind_text(search, 1, argv[4], -1, SQLITE_STATIC);
    while (code == SQLITE_OK && sqlite3_step(search) == SQLITE_ROW)
        printf("%lld|%.17g\n", sqlite3_column_int64(search, 0), sqlite3_column_double(search, 1));
    if (code == SQLITE_OK) code = sqlite3_finalize(search);
    if (code != SQLITE_OK) puts(sqlite3_errmsg(db));
    sqlite3_close(db);
    return code;
}
