/* How a call ended. Each status has one meaning. */
#ifndef AURAKNN_STATUS_H
#define AURAKNN_STATUS_H

/* A positive status is a result code of SQLite's, so that a host callback's own passes through the core. */
typedef int Status;

enum {
    STATUS_OK = 0,
    STATUS_SQL_FAILED = 1, /* SQLite could not run one of our statements */
    STATUS_NO_MEMORY = 7,
    STATUS_CORRUPT = 267, /* the index is damaged, or does not describe its source */

    /* The rest are ours. Those that reach SQLite do so as SQLITE_ERROR, with a message. */
    STATUS_STOP = -1,       /* no failure: a visitor has seen enough */
    STATUS_REFUSED = -2,    /* the user asked for something that cannot be done */
    STATUS_UNREADABLE = -3, /* a value is not of the form expected; the caller has yet to say where it is */
    STATUS_BAD_ROW = -4,    /* a row of the source holds such a value */
    STATUS_TOO_LARGE = -5   /* a job's neighbour lists would take more memory than it is allowed */
};

/* For functions that hold nothing that needs releasing. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        Status tried_status = (call);                                                                        \
        if (tried_status) return tried_status;                                                               \
    } while (0)

#endif
