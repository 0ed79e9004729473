#include "store/log.h"

#include "base/memory.h"

enum {
    /* A megabyte of entries. A rollback that reaches further back loses the position. */
    MAX_HISTORY = 1 << 15,
    /* What SQLite shows a BEFORE INSERT trigger for a rowid that it has yet to choose. */
    UNNUMBERED = -1
};

/* No log grows this long. Near the very top, SQLite would number entries at random. */
static const int64_t greatest_seq = (int64_t)1 << 62;

/*
 * The old sqlite3_prepare, since its statement fails after a change of schema where a newer one would quietly
 * be made again. This connection's own DDL shows in no other way.
 */
Status log_open(Log *log) {
    Site *site = log->site;
    log_close(log);
    char *sql = sqlite3_mprintf(
        "SELECT seq, token, old_id, new_id, done FROM \"%w\".\"%w_pending\" WHERE seq >= ? ORDER BY seq",
        site->schema, site->name);
    Status status = sql ? host_check(&site->host, sqlite3_prepare(site->host.db, sql, -1, &log->read, NULL))
                        : SQLITE_NOMEM;
    sqlite3_free(sql);
    return site_blame_damage(site, status);
}

void log_close(Log *log) {
    forget_statement(&log->read);
}

void log_free(Log *log) {
    sqlite3_finalize(log->read);
    free(log->history);
    free(log->backlog.stale);
}

Status log_mark_stale(Log *log, int64_t id) {
    Backlog *backlog = &log->backlog;
    /* A change's two entries, and an update's two rowids, are nearly always the same row. */
    if (backlog->stale_count && backlog->stale[backlog->stale_count - 1] == id) return SQLITE_OK;
    TRY(RESERVE(backlog->stale, backlog->stale_capacity, backlog->stale_count + 1));
    backlog->stale[backlog->stale_count++] = id;
    return SQLITE_OK;
}

static Status mark_stale(Log *log, const LogEntry *entry) {
    if (entry->has_old) TRY(log_mark_stale(log, entry->old_id));
    return entry->has_new ? log_mark_stale(log, entry->new_id) : SQLITE_OK;
}

static Status remember(Log *log, const LogEntry *entry) {
    if (log->history_count == MAX_HISTORY) {
        log->history_count /= 2;
        memmove(log->history, log->history + log->history_count, log->history_count * sizeof *entry);
    }
    TRY(RESERVE(log->history, log->history_capacity, log->history_count + 1));
    log->history[log->history_count++] = *entry;
    return SQLITE_OK;
}

Status log_note(Log *log, int64_t id) {
    return remember(log, &(LogEntry){.position = log_position(log), .old_id = id, .has_old = true});
}

static bool is_unnumbered(const LogEntry *entry) {
    return !entry->has_old && entry->has_new && entry->new_id == UNNUMBERED;
}

static bool completes(const LogEntry *after, const LogEntry *before) {
    return after->has_old == before->has_old && after->has_new == before->has_new &&
           after->old_id == before->old_id && (after->new_id == before->new_id || is_unnumbered(before));
}

/*
 * Triggers nest, so an AFTER entry closes its own BEFORE entry and any opened since. Those others never got
 * their AFTER entry, though their change may have happened.
 */
static void track_open_entries(Log *log, const LogEntry *entry, bool done) {
    if (done) {
        size_t at = log->open_count;
        while (at && !completes(entry, log->open + at - 1)) at--;
        for (size_t skipped = at; at && skipped < log->open_count; skipped++)
            log->backlog.unnumbered_inserts += is_unnumbered(log->open + skipped);
        if (at) log->open_count = at - 1;
        return;
    }
    if (log->open_count == MAX_OPEN_ENTRIES) {
        log->open_count /= 2;
        for (size_t i = 0; i < log->open_count; i++)
            log->backlog.unnumbered_inserts += is_unnumbered(log->open + i);
        memmove(log->open, log->open + log->open_count, log->open_count * sizeof *entry);
        log->open_overflowed = true;
    }
    log->open[log->open_count++] = *entry;
}

typedef struct Reading {
    Log *log;
    bool found; /* the entry at the position is still there */
} Reading;

/* Returns false for a value that no trigger writes. */
static bool read_id(sqlite3_stmt *row, int column, int64_t *id, bool *given) {
    int type = sqlite3_column_type(row, column);
    *given = type == SQLITE_INTEGER;
    *id = *given ? sqlite3_column_int64(row, column) : 0;
    return *given || type == SQLITE_NULL;
}

static Status lose_position(Log *log) {
    log->state = LOG_LOST;
    return STATUS_STOP;
}

static Status read_entry(void *context, sqlite3_stmt *row) {
    Reading *reading = context;
    Log *log = reading->log;
    Position last = log_position(log);
    LogEntry entry = {.position = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)}};
    if (!reading->found) {
        if (entry.position.seq != last.seq || last.seq > greatest_seq) return lose_position(log);
        reading->found = entry.position.token == last.token;
        return reading->found ? SQLITE_OK : STATUS_STOP;
    }
    if (last.seq > greatest_seq || entry.position.seq != last.seq + 1 ||
        !read_id(row, 2, &entry.old_id, &entry.has_old) || !read_id(row, 3, &entry.new_id, &entry.has_new))
        return lose_position(log);
    TRY(mark_stale(log, &entry));
    TRY(remember(log, &entry));
    track_open_entries(log, &entry, sqlite3_column_int(row, 4) != 0);
    return SQLITE_OK;
}

/* The entry at the position was rolled back: its rows are stale, and the one before becomes the position. */
static Status step_back(Log *log) {
    int64_t seq = log_position(log).seq;
    size_t count = log->history_count;
    for (; count && log->history[count - 1].position.seq == seq; count--)
        TRY(mark_stale(log, log->history + count - 1));
    while (log->open_count && log->open[log->open_count - 1].position.seq >= seq) log->open_count--;
    if (count)
        log->history_count = count;
    else
        log->state = LOG_LOST;
    return SQLITE_OK;
}

static bool write_is_running(sqlite3 *db) {
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(db, statement));)
        if (sqlite3_stmt_busy(statement) && !sqlite3_stmt_readonly(statement)) return true;
    return false;
}

/* An open entry's row is read again before every answer, until no statement is left that could change it. */
static void watch_open_entries(Log *log) {
    for (size_t i = 0; i < log->open_count; i++)
        log->backlog.unnumbered_inserts += is_unnumbered(log->open + i);
    if (!(log->open_count || log->open_overflowed) || write_is_running(log->site->host.db)) return;
    log->open_count = 0;
    log->open_overflowed = false;
}

Status log_read(Log *log) {
    Site *site = log->site;
    if (!log->read) return SQLITE_SCHEMA;
    for (size_t i = 0; i < log->open_count; i++) TRY(mark_stale(log, log->open + i));
    /* Entries dropped from a full list cannot be watched, so the whole source is checked instead. */
    if (log->open_overflowed && !write_is_running(site->host.db)) log->backlog.unwatched = true;
    for (Reading reading = {log, false}; !reading.found && log->state == LOG_FOLLOWING;) {
        sqlite3_bind_int64(log->read, 1, log_position(log).seq);
        Status status = host_each(&site->host, log->read, read_entry, &reading);
        if (status == SQLITE_SCHEMA) log_close(log);
        TRY(site_blame_damage(site, status));
        if (!reading.found && log->state == LOG_FOLLOWING) TRY(step_back(log));
    }
    watch_open_entries(log);
    return SQLITE_OK;
}

/* Stands on an entry, with nothing before it to undo and nothing to deal with. */
static void stand_on(Log *log, Position position) {
    log->history[0] = (LogEntry){.position = position};
    log->history_count = 1;
    log->backlog = (Backlog){.stale = log->backlog.stale, .stale_capacity = log->backlog.stale_capacity};
    log->state = LOG_FOLLOWING;
}

Status log_seek(Log *log, Position position) {
    TRY(RESERVE(log->history, log->history_capacity, 1));
    stand_on(log, position);
    log->open_count = 0;
    log->open_overflowed = false;
    return SQLITE_OK;
}

static Status seek_row(void *log, sqlite3_stmt *row) {
    TRY(log_seek(log, (Position){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)}));
    return STATUS_STOP;
}

static Status seek_first_in_order(Log *log, const char *order) {
    Site *site = log->site;
    log->state = LOG_LOST;
    TRY(site_blame_damage(site, host_query(&site->host, seek_row, log,
                                           "SELECT seq, token FROM \"%w\".\"%w_pending\" ORDER BY seq %s",
                                           site->schema, site->name, order)));
    TRY(log_read(log));
    if (log->state == LOG_FOLLOWING) return SQLITE_OK;
    return host_fail(&site->host, STATUS_CORRUPT, "entries are missing from its log");
}

Status log_seek_end(Log *log) {
    /* A running statement may have open entries anywhere in the log. */
    if (log->state == LOG_LOST)
        TRY(seek_first_in_order(log, write_is_running(log->site->host.db) ? "ASC" : "DESC"));
    stand_on(log, log_position(log));
    return SQLITE_OK;
}

Status log_append_sentinel(Log *log) {
    Site *site = log->site;
    TRY(host_execute(&site->host,
                     "DELETE FROM \"%w\".\"%w_pending\" WHERE seq > %lld; INSERT INTO "
                     "\"%w\".\"%w_pending\"(token, done) VALUES (random(), 1)",
                     site->schema, site->name, (long long)greatest_seq, site->schema, site->name));
    return seek_first_in_order(log, "DESC");
}

Status log_trim(Log *log) {
    Site *site = log->site;
    return host_execute(&site->host, "DELETE FROM \"%w\".\"%w_pending\" WHERE seq < %lld", site->schema,
                        site->name, (long long)log_position(log).seq);
}

Status log_count_pending(Log *log, int64_t *pending) {
    Site *site = log->site;
    return host_integer(
        &site->host, pending,
        "SELECT count(*) FROM \"%w\".\"%w_pending\" WHERE done AND coalesce(old_id, new_id) IS NOT NULL",
        site->schema, site->name);
}
