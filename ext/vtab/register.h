#ifndef AURAKNN_REGISTER_H
#define AURAKNN_REGISTER_H

#include "vtab/connection.h"

Status register_index_module(Connection *connection);
Status register_report_modules(Connection *connection);
Status register_functions(Connection *connection);
Status register_info(Connection *connection);
Status register_aggregates(Connection *connection);

#endif
