/*
 * Follows the log that the triggers write, through commits and rollbacks, and lists the rows to read again.
 */
#ifndef AURAKNN_LOG_H
#define AURAKNN_LOG_H

#include "store/schema.h"

typedef struct Position {
    int64_t seq, token;
} Position;

typedef struct LogEntry {
    Position position;
    int64_t old_id, new_id;
    bool has_old, has_new;
} LogEntry;

enum { MAX_OPEN_ENTRIES = 256 };

typedef struct Log {
    Site *site;
    sqlite3_stmt *read;
    int reprepares;

    LogEntry *history; /* the latest entries read, to know what a rollback undid; the last is the position */
    size_t history_count, history_capacity;
    LogEntry open[MAX_OPEN_ENTRIES]; /* BEFORE entries whose change may be still to come */
    size_t open_count;
    bool open_overflowed;

    /* What the owner has yet to deal with. It clears these, so they outlast a failed attempt. */
    int64_t *stale;
    size_t stale_count, stale_capacity;
    size_t unnumbered_inserts; /* at most so many rows have been added whose rowids are not in the log */
    bool lost;                 /* the position is gone, so anything may have changed */
    bool schema_changed;
    bool needs_audit;
} Log;

void log_free(Log *log);

static inline Position log_position(const Log *log) {
    return log->history[log->history_count - 1].position;
}

/* Forgets all that was read and stands on an entry, or on the last. */
Status log_seek(Log *log, Position position);
Status log_seek_end(Log *log);

/* Reads what has been logged, or undone, since the position. */
Status log_read(Log *log);

Status log_mark_stale(Log *log, int64_t id);

/* Notes that a row was read at this position. It may have changed with no entry of its own, and a
 * rollback must undo that too. */
Status log_note(Log *log, int64_t id);

/* Appends an entry that records no change, and stands on it. */
Status log_append_sentinel(Log *log);
Status log_trim(Log *log);

/* How many changes have been logged since the index was stored. */
Status log_count_pending(Log *log, int64_t *pending);

#endif
