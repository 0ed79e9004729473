/*
 * SQLite keeps a WHERE term from the inner side of an outer join, and tests it against what the column reads
 * as. So there, an input that reads as its default would lose rows in silence. Nothing tells a table that it
 * is in such a join, but there is none unless the words are in a running statement, a view or a trigger.
 */
#ifndef AURAKNN_OUTER_JOIN_H
#define AURAKNN_OUTER_JOIN_H

#include "host/host.h"

/* `owner` and `name` go into the message. */
Status refuse_absent_input(Host *host, const char *owner, const char *name);

/* The same, but only if there may be an outer join. `ruled_out` starts false and saves looking twice. */
Status allow_absent_input(Host *host, const char *owner, const char *name, bool *ruled_out);

#endif
