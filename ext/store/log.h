/* Follows the log that the triggers write, through commits and rollbacks, and lists rows to read again. */
#ifndef AURAKNN_LOG_H
#define AURAKNN_LOG_H

#include "base/assert.h"
#include "store/schema.h"

typedef struct Position {
    int64_t seq, token;
} Position;

typedef struct LogEntry {
    Position position;
    int64_t old_id, new_id;
    bool has_old, has_new;
} LogEntry;

/*
 * Entries stay open only through nested triggers and cancelled writes. Past this many, the source is audited.
 */
enum { MAX_OPEN_ENTRIES = 256 };

typedef enum {
    LOG_LOST,     /* there is no position, or its entry is gone: anything may have changed */
    LOG_FOLLOWING /* the backlog has all that has changed up to the position */
} LogState;

/* What the log's owner has yet to deal with. The owner clears it, so it outlasts a failed attempt. */
typedef struct Backlog {
    int64_t *stale; /* rowids to read again */
    size_t stale_count, stale_capacity;
    size_t unnumbered_inserts; /* at most so many rows have been added whose rowids are not in the log */
    bool unwatched;            /* rows may have changed that none of the above accounts for */
} Backlog;

typedef struct Log {
    Site *site;
    sqlite3_stmt *read; /* set from `log_open` until the schema may have changed */
    LogState state;
    Backlog backlog;

    LogEntry *history; /* the latest entries read, to know what a rollback undid; the last is the position */
    size_t history_count, history_capacity;
    LogEntry open[MAX_OPEN_ENTRIES]; /* BEFORE entries whose change may be still to come */
    size_t open_count;
    bool open_overflowed;
} Log;

/* Call once the schema has been found sound. Closing keeps the position and the backlog. */
Status log_open(Log *log);
void log_close(Log *log);
void log_free(Log *log);

static inline Position log_position(const Log *log) {
    ASSERT(log->history_count > 0);
    return log->history[log->history_count - 1].position;
}

static inline bool positions_equal(Position a, Position b) {
    return a.seq == b.seq && a.token == b.token;
}

/* Forgets all that was read and stands on an entry, or on the last. */
Status log_seek(Log *log, Position position);
Status log_seek_end(Log *log);

/*
 * Reads what has been logged, or undone, since the position. If the log is closed, or the schema may have
 * changed since it was opened, this reads nothing and gives SQLITE_SCHEMA.
 */
Status log_read(Log *log);

Status log_mark_stale(Log *log, int64_t id);

/* Notes a row read at this position. It may have changed with no entry, and a rollback undoes that too. */
Status log_note(Log *log, int64_t id);

/* Appends an entry that records no change, and stands on it. */
Status log_append_sentinel(Log *log);
Status log_trim(Log *log);

/* How many changes have been logged since the index was stored. */
Status log_count_pending(Log *log, int64_t *pending);

#endif
