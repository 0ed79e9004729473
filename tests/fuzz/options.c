// The input is the arguments of aura_knn(...). Either the index works, or the failure leaves nothing.
#include "fuzz/fuzz.h"

static int note_row(void *found, int columns, char **values, char **names) {
    (void)columns, (void)values, (void)names;
    *(bool *)found = true;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static sqlite3 *db;
    if (!db) db = open_sample(12, "");
    sqlite3_stmt *create = NULL;
    char *sql = sqlite3_mprintf("CREATE VIRTUAL TABLE nn USING aura_knn(%.*s)", (int)size, data);
    // Only the first statement runs, whatever follows it.
    sqlite3_prepare_v2(db, sql, -1, &create, NULL);
    bool created = create && sqlite3_step(create) == SQLITE_DONE;
    sqlite3_finalize(create);
    sqlite3_free(sql);
    if (created) {
        demand_success(db, "SELECT json(aura_info('nn')); INSERT INTO nn(nn) VALUES ('integrity-check')");
        demand_exact_from_row(db);
        demand_success(db, "DROP TABLE nn");
    }
    bool left = false;
    sqlite3_exec(db, "SELECT 1 FROM sqlite_schema WHERE name <> 't'", note_row, &left, NULL);
    demand(db, !left, "nothing is left behind");
    return 0;
}
