/* One eponymous virtual table for each kind of report. */
#ifndef AURAKNN_REPORT_MODULE_H
#define AURAKNN_REPORT_MODULE_H

#include "vtab/reports/report.h"

/* Ends with NULL. */
extern const ReportKind *const report_kinds[];

/* To be registered under each kind's name, with the Connection as its client data. */
extern const sqlite3_module report_module;

#endif
