#include "vtab/functions.h"

#include "auraknn.h"
#include "vtab/arguments.h"

/* Beyond any machine, and still a number of bytes that fits 64 bits. */
static const int64_t most_cache_mb = (int64_t)1 << 40;

typedef enum { SETTING_THREADS, SETTING_CACHE_MB, SETTING_KERNEL } Setting;

void version_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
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
        settings->cache_mb = (uint64_t)LESSER(number, most_cache_mb);
    } else {
        const char *names[4] = {NULL};
        int choice = 0;
        for (size_t i = 0; kernel_available(i); i++) names[i] = kernel_available(i)->name;
        TRY(argument_word(host, "aura_config", "on this CPU, kernel", value, names, &choice));
        settings->kernel = kernel_available((size_t)choice);
    }
    return SQLITE_OK;
}

void config_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    static const char *const names[] = {"threads", "cache_mb", "kernel", NULL};
    Connection *connection = sqlite3_user_data(context);
    Settings *settings = &connection->environment.settings;
    Host host = {connection->db, NULL};
    int setting = 0;
    Status status = argument_word(&host, "aura_config", "the setting", arguments[0], names, &setting);
    if (!status && count == 2) status = change_setting(settings, &host, (Setting)setting, arguments[1]);
    if (status)
        result_failure(context, &host, status);
    else if (setting == SETTING_KERNEL)
        sqlite3_result_text(context, settings->kernel->name, -1, SQLITE_STATIC);
    else
        sqlite3_result_int64(context,
                             setting == SETTING_THREADS ? settings->threads : (int64_t)settings->cache_mb);
}

void counters_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    static const char *const names[COUNTER_KINDS] = {[COUNT_LOADS] = "loads",
                                                     [COUNT_BUILDS] = "builds",
                                                     [COUNT_AUDITS] = "audits",
                                                     [COUNT_SCANS] = "scans",
                                                     [COUNT_COPIES] = "copies",
                                                     [COUNT_ROWS_REPLAYED] = "rows_replayed",
                                                     [COUNT_ROWS_FETCHED] = "rows_fetched"};
    (void)count;
    (void)arguments;
    const Counters *counters = &((Connection *)sqlite3_user_data(context))->environment.counters;
    sqlite3_str *builder = sqlite3_str_new(NULL);
    for (size_t i = 0; i < COUNTER_KINDS; i++)
        sqlite3_str_appendf(builder, "%s\"%s\":%llu", i ? "," : "{", names[i],
                            (unsigned long long)counters->of[i]);
    sqlite3_str_appendall(builder, "}");
    char *json = NULL;
    if (finish_text(builder, &json))
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_text(context, json, -1, sqlite3_free);
}
