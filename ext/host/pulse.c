#include "host/pulse.h"

enum {
    /* One takes a few nanoseconds, so these add about 1% and reach a period of 100,000 in 25 ms. */
    INSTRUCTIONS_A_MICROSECOND = 4,
    /* Each column of a result is one instruction. This many outweigh the cost of a step. */
    LENGTHY_COLUMNS = 250,
    /* Work too short to pay for preparing the lengthy statement is too short to need progress reports. */
    LEAST_INSTRUCTIONS_DUE = 8000
};

void pulse_free(Pulse *pulse) {
    sqlite3_finalize(pulse->brief);
    sqlite3_finalize(pulse->lengthy);
}

static Status prepare_lengthy(Pulse *pulse, Host *host) {
    sqlite3_str *builder = sqlite3_str_new(NULL);
    int columns = LESSER(sqlite3_limit(host->db, SQLITE_LIMIT_COLUMN, -1), LENGTHY_COLUMNS);
    for (int i = 1; i < columns; i++) sqlite3_str_appendall(builder, ",0");
    char *more = NULL;
    Status status = finish_text(builder, &more);
    if (!status) status = host_prepare(host, &pulse->lengthy, "SELECT 0%s", more);
    sqlite3_free(more);
    return status;
}

Status pulse_beat(Pulse *pulse, Host *host, uint32_t microseconds) {
    pulse->instructions_due += (uint64_t)microseconds * INSTRUCTIONS_A_MICROSECOND;
    if (pulse->instructions_due < LEAST_INSTRUCTIONS_DUE) {
        if (!pulse->brief) TRY(host_prepare(host, &pulse->brief, "SELECT 1"));
        return host_each(host, pulse->brief, NULL, NULL);
    }
    uint64_t runs = pulse->instructions_due / LENGTHY_COLUMNS;
    pulse->instructions_due = 0;
    if (!pulse->lengthy) TRY(prepare_lengthy(pulse, host));
    for (; runs; runs--) TRY(host_each(host, pulse->lengthy, NULL, NULL));
    return SQLITE_OK;
}
