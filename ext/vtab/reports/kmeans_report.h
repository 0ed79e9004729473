/* aura_kmeans */
#ifndef AURAKNN_KMEANS_REPORT_H
#define AURAKNN_KMEANS_REPORT_H

#include "vtab/reports/report.h"

extern const ReportKind kmeans_report;

#endif
