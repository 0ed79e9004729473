/*
 * The table-valued functions. Each works out a whole report at once, which then needs no more of the index.
 */
#ifndef AURAKNN_REPORT_H
#define AURAKNN_REPORT_H

#include "store/sync.h"
#include "vtab/connection.h"

/* The index's name, and up to two more. */
enum { REPORT_ARGUMENTS = 3 };

typedef struct ReportArguments {
    int64_t count;  /* k, or clusters */
    int64_t option; /* the method, or the seed */
} ReportArguments;

/* The rows about one id. */
typedef struct Group {
    int64_t id;
    uint32_t size;
    size_t first; /* where the kind keeps its rows */
} Group;

typedef struct Report {
    ReportArguments arguments;
    uint32_t only; /* the one slot that is wanted, where the kind can use that; else NO_SLOT */
    Group *groups; /* by ascending id */
    uint32_t group_count;
    void *contents; /* the kind's own; it starts zeroed */
} Report;

typedef struct ReportKind {
    const char *name, *usage;
    const char *visible_sql; /* the declaration of the visible columns, `id` first */
    int visible_columns;
    const char *argument_names[REPORT_ARGUMENTS]; /* NULL after the last */
    int required_arguments;
    size_t contents_size;
    bool can_do_one_row;
    bool describes_source; /* it makes no searches, and works however many values are bad */

    /* An argument that was not given is NULL. The function is NULL if there is only the name. */
    Status (*read_arguments)(Host *host, sqlite3_value **given, ReportArguments *arguments);
    /* `earlier`, if set, is another row's report on the same revision, whose work may be taken over. */
    Status (*fill)(Report *report, Index *index, Report *earlier);
    void (*column)(const Report *report, const Group *group, uint32_t member, int column,
                   sqlite3_context *context);
    void (*free_contents)(void *contents);
} ReportKind;

static inline uint32_t report_count(const Report *report) {
    return (uint32_t)LESSER(report->arguments.count, MAX_ROWS);
}

Status report_reserve_groups(Report *report, size_t count);

/* For a kind that keeps its rows in one array, by ascending id. */
void report_add_member(Report *report, int64_t id, size_t position);

/* A group for each row, whose `first` is its slot. `sizes` is by slot; without it, each has one member. */
Status report_group_by_slot(Report *report, const Model *model, const uint32_t *sizes);

#endif
