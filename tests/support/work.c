#include "support/work.h"

#include "support/test.h"

static long counter(sqlite3 *db, const char *name) {
    return (long)fetch_int(db, "SELECT aura_counters() ->> %Q", name);
}

Work work_since(sqlite3 *db, Work before) {
    return (Work){counter(db, "loads") - before.loads,
                  counter(db, "builds") - before.builds,
                  counter(db, "audits") - before.audits,
                  counter(db, "copies") - before.copies,
                  counter(db, "rows_replayed") - before.rows_replayed,
                  counter(db, "rows_fetched") - before.rows_fetched,
                  counter(db, "scans") - before.scans};
}

Work work_so_far(sqlite3 *db) {
    return work_since(db, (Work){0});
}

static int count_call(void *calls) {
    ++*(long *)calls;
    return 0;
}

long count_instructions(sqlite3 *db, const char *sql) {
    long calls = 0;
    run(db, "SELECT aura_config('threads', 1)");
    sqlite3_progress_handler(db, 1, count_call, &calls);
    run(db, "%s", sql);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    return calls;
}
