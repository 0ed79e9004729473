/* The tables and triggers that belong to an index. Their SQL is under sql/. */
#ifndef AURAKNN_SCHEMA_H
#define AURAKNN_SCHEMA_H

#include "source/source.h"

/* Where an index lives. */
typedef struct Site {
    Host host;
    char *schema, *name;
} Site;

/* What the triggers say. They follow renames, which the index's arguments do not. */
typedef struct Triggers {
    int count; /* on one table */
    bool complete;
    char *table, *rowid; /* NULL if the trigger that names them is gone */
    Fields fields;
    uint64_t hash; /* of where they and the source lie in the schema */
} Triggers;

/* `triggers` needs freeing whether or not this succeeds. */
Status schema_read_triggers(Site *site, Triggers *triggers);
void triggers_free(Triggers *triggers);

/*
 * A stamp changes with any change to the schema, and with VACUUM or a dump: all the events after which rows
 * may differ from what the log says.
 */
Status schema_stamp(Site *site, const Triggers *triggers, uint64_t *stamp, bool *copied);

/* Fails if an index of this name would need a name that is taken. */
Status schema_check_names_free(Site *site, const char *name);
/* Fails if a view or a virtual table stands in for one of the index's. Reading it could run anything. */
Status schema_check_tables(Site *site);
Status schema_create_tables(Site *site);
Status schema_create_triggers(Site *site, const char *table, const char *rowid, const Fields *fields);
Status schema_reset_marker(Site *site);
Status schema_drop_triggers(Site *site);
Status schema_drop(Site *site);
Status schema_rename(Site *site, const char *new_name);

/* Turns a failure that only the index's own tables can have caused into a report of damage. */
Status site_blame_damage(Site *site, Status status);

#endif
