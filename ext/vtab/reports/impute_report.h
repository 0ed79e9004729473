/* aura_impute */
#ifndef AURAKNN_IMPUTE_REPORT_H
#define AURAKNN_IMPUTE_REPORT_H

#include "vtab/reports/report.h"

extern const ReportKind impute_report;

#endif
