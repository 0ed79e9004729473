/* aura_problems: every bad or wild cell. */
#ifndef AURAKNN_PROBLEMS_REPORT_H
#define AURAKNN_PROBLEMS_REPORT_H

#include "vtab/reports/report.h"

extern const ReportKind problems_report;

#endif
