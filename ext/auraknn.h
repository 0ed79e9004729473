/* auraknn: exact nearest-neighbour search for SQLite tables. */
#ifndef AURAKNN_H
#define AURAKNN_H

#include <sqlite3.h>

#define AURAKNN_VERSION "0.1.0"

#if defined(SQLITE_CORE)
#define AURAKNN_API
#elif defined(_WIN32)
#define AURAKNN_API __declspec(dllexport)
#else
#define AURAKNN_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Registers auraknn on a connection. With static linking, pass it to sqlite3_auto_extension. */
AURAKNN_API int sqlite3_auraknn_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

#ifdef __cplusplus
}
#endif

#endif
