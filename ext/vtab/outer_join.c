#include "vtab/outer_join.h"

#include "host/tokens.h"

Status refuse_absent_input(Host *host, const char *owner, const char *name) {
    return REFUSE(host, "%s: %s is used, but was not given to the search; in a LEFT JOIN, put %s = ... in the ON clause",
                  owner, name, name);
}

static bool has_outer_join(const char *sql) {
    static const char *const sides[] = {"LEFT", "RIGHT", "FULL", NULL};
    static const char *const sequels[] = {"JOIN", "OUTER", "NATURAL", NULL};
    bool after_side = false;
    for (Tokens tokens = tokens_open(sql, "(),;?"); tokens.kind != TOKEN_END; tokens_advance(&tokens)) {
        Text word = {tokens.start, (size_t)(tokens.end - tokens.start)};
        if (after_side && find_word(sequels, word) >= 0) return true;
        after_side = find_word(sides, word) >= 0;
    }
    return false;
}

static Status look_in_definition(void *found, sqlite3_stmt *row) {
    const char *sql = NULL;
    TRY(column_text(row, 0, &sql));
    *(bool *)found = has_outer_join(sql);
    return *(bool *)found ? STATUS_STOP : SQLITE_OK;
}

Status allow_absent_input(Host *host, const char *owner, const char *name, bool *ruled_out) {
    if (*ruled_out) return SQLITE_OK;
    bool found = false;
    for (sqlite3_stmt *each = NULL; !found && (each = sqlite3_next_stmt(host->db, each));)
        found = sqlite3_stmt_busy(each) && sqlite3_sql(each) && has_outer_join(sqlite3_sql(each));
    for (int i = 0; !found && sqlite3_db_name(host->db, i); i++)
        TRY(host_query(host, look_in_definition, &found,
                       "SELECT sql FROM \"%w\".sqlite_schema WHERE type IN ('view', 'trigger')", sqlite3_db_name(host->db, i)));
    *ruled_out = !found;
    return found ? refuse_absent_input(host, owner, name) : SQLITE_OK;
}
