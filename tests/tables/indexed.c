#include "tables/indexed.h"

#include "support/test.h"

void create_index(sqlite3 *db, const char *arguments) {
    run(db, "DROP TABLE IF EXISTS nn; CREATE VIRTUAL TABLE nn USING aura_knn(%s)", arguments);
}

void expect_refusal(sqlite3 *db, const char *arguments, const char *words) {
    const char *schema = "SELECT name, sql FROM sqlite_schema ORDER BY name";
    run(db, "DROP TABLE IF EXISTS nn");
    const char *before = fetch_text(db, "%s", schema);
    expect_error(db, words, "CREATE VIRTUAL TABLE nn USING aura_knn(%s)", arguments);
    EXPECT_ROWS(db, before, "%s", schema);
}

const char *names_in(sqlite3 *db, const char *list) {
    return fetch_text(
        db,
        "SELECT coalesce(group_concat(value ->> 'name', ', '), '') FROM json_each(aura_info('nn'), '$.%s')",
        list);
}
