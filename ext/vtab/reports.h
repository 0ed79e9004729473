/*
 * The table-valued functions. Each works out a whole report at once, which then needs nothing from the index.
 */
#ifndef AURAKNN_REPORTS_H
#define AURAKNN_REPORTS_H

#include "vtab/connection.h"

enum { REPORT_ARGUMENTS = 3 };

/* The arguments after the index's name. */
typedef struct Order {
    int64_t count;  /* k, or clusters */
    int64_t option; /* the method, or the seed */
    uint32_t only;  /* the one slot that is wanted, where the kind can use that; else NO_SLOT */
} Order;

/* Groups of rows, each about one id, in ascending order. */
typedef struct Report {
    uint32_t group_count;
    struct Group {
        int64_t id;
        uint32_t size;
        size_t first; /* where the kind keeps its rows */
    } * groups;
    void *contents;
} Report;

typedef struct ReportKind {
    const char *name, *usage;
    const char *declaration; /* `id` first, and the arguments last */
    int visible_columns;
    bool can_do_one_row;
    Status (*read_order)(Host *host, sqlite3_value **arguments, Order *order);
    Status (*fill)(Report *report, Index *index, const Order *order);
    void (*column)(const Report *report, const struct Group *group, uint32_t member, int column,
                   sqlite3_context *context);
    void (*free_contents)(void *contents);
} ReportKind;

const ReportKind *report_kind(size_t position);

#endif
