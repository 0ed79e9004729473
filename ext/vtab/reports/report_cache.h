/* Reports that a statement may ask for again: a join or a correlated subquery does so for every row. */
#ifndef AURAKNN_REPORT_CACHE_H
#define AURAKNN_REPORT_CACHE_H

#include "vtab/reports/report.h"

/* More than any one statement has calls of the same function. */
enum { KEPT_REPORTS = 16 };

typedef struct SharedReport {
    Report report;
    const ReportKind *kind;
    uint32_t holders;
    const Index *index; /* only to tell it from others */
    Revision revision;
} SharedReport;

/* Empty when zeroed. */
typedef struct ReportCache {
    SharedReport *kept[KEPT_REPORTS];
} ReportCache;

/*
 * Gives a report to hold. `id` is set if only that row is wanted; if there is no such row, there may be none.
 */
Status report_obtain(ReportCache *cache, const ReportKind *kind, Index *index, ReportArguments arguments,
                     const int64_t *id, SharedReport **obtained);
void report_release(SharedReport **held);
void report_cache_clear(ReportCache *cache);

#endif
