/* aura_version, aura_config and aura_vector. */
#include "auraknn.h"
#include "vtab/packed.h"
#include "vtab/register.h"
#include "vtab/values.h"

typedef enum { SETTING_THREADS, SETTING_CACHE_MB, SETTING_KERNEL } Setting;

static void version_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    (void)arguments;
    sqlite3_result_text(context, AURAKNN_VERSION, -1, SQLITE_STATIC);
}

static Status change_setting(Settings *settings, Host *host, Setting setting, sqlite3_value *value) {
    int64_t number = 0;
    if (setting == SETTING_THREADS) {
        TRY(argument_integer(host, "aura_config", "threads", value, 1, &number));
        settings->threads = (uint32_t)LESSER(number, MAX_THREADS);
    } else if (setting == SETTING_CACHE_MB) {
        TRY(argument_integer(host, "aura_config", "cache_mb", value, 0, &number));
        settings->cache_mb = (uint64_t)LESSER(number, (int64_t)1 << 40);
    } else {
        const char *names[4] = {NULL};
        int choice = 0;
        for (size_t i = 0; kernel_available(i); i++) names[i] = kernel_available(i)->name;
        TRY(argument_word(host, "aura_config", "on this CPU, kernel", value, names, &choice));
        settings->kernel = kernel_available((size_t)choice);
    }
    return SQLITE_OK;
}

static void config_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    static const char *const names[] = {"threads", "cache_mb", "kernel", NULL};
    Connection *connection = sqlite3_user_data(context);
    Settings *settings = &connection->settings;
    Host host = {connection->db, NULL};
    int setting = 0;
    Status status = argument_word(&host, "aura_config", "the setting", arguments[0], names, &setting);
    if (!status && count == 2) status = change_setting(settings, &host, (Setting)setting, arguments[1]);
    if (status)
        result_failure(context, status, host.error);
    else if (setting == SETTING_KERNEL)
        sqlite3_result_text(context, settings->kernel->name, -1, SQLITE_STATIC);
    else
        sqlite3_result_int64(context,
                             setting == SETTING_THREADS ? settings->threads : (int64_t)settings->cache_mb);
}

Status register_functions(Connection *connection) {
    enum { PURE = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS };
    sqlite3 *db = connection->db;
    TRY(sqlite3_create_function(db, "aura_version", 0, PURE, NULL, version_function, NULL, NULL));
    TRY(sqlite3_create_function(db, "aura_vector", -1, PURE, NULL, packed_function, NULL, NULL));
    /* A database's own views and triggers may read the settings but not change them. */
    for (int count = 1; count <= 2; count++)
        TRY(sqlite3_create_function_v2(
            db, "aura_config", count, SQLITE_UTF8 | (count == 1 ? SQLITE_INNOCUOUS : SQLITE_DIRECTONLY),
            connection_hold(connection), config_function, NULL, NULL, connection_release));
    return SQLITE_OK;
}
