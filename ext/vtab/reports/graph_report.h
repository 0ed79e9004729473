/* aura_graph */
#ifndef AURAKNN_GRAPH_REPORT_H
#define AURAKNN_GRAPH_REPORT_H

#include "vtab/reports/report.h"

extern const ReportKind graph_report;

#endif
