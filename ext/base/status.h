#ifndef AURAKNN_STATUS_H
#define AURAKNN_STATUS_H

/* Numbered like SQLite's result codes, so that a host callback's own code passes through the core. */
typedef int Status;

enum { STATUS_OK = 0, STATUS_NO_MEMORY = 7, STATUS_CORRUPT = 267 };

/* For functions that hold nothing that needs releasing. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        Status tried_status = (call);                                                                        \
        if (tried_status) return tried_status;                                                               \
    } while (0)

#endif
