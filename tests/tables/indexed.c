#include "tables/indexed.h"

#include "support/test.h"

#include <string.h>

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

const char *figures_of(sqlite3 *db, const char *key) {
    return fetch_text(
        db, "SELECT group_concat(value ->> %Q, ', ') FROM json_each(aura_info('nn'), '$.columns')", key);
}

void create_counted_table(sqlite3 *db, const char *select_list, int rows) {
    run(db,
        "CREATE TABLE t AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < %d) "
        "SELECT %s FROM c",
        rows, select_list);
}

const char *first_remedy(sqlite3 *db, const char *arguments, const char *option) {
    run(db, "DROP TABLE IF EXISTS nn");
    ck_assert(try_run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(%s)", arguments) != SQLITE_OK);
    const char *message = text_of("%s", sqlite3_errmsg(db)), *start = strstr(message, option);
    ck_assert_msg(start && strchr(message, '=') == strchr(start, '='), "%s is not first in: %s", option,
                  message);
    const char *value = strchr(start, '=') + 1;
    const char *end = strchr(value + 1, *value == '(' ? ')' : '\'');
    return text_of("%.*s", (int)(end + 1 - start), start);
}
