/* aura_vote and aura_mean: what a row's neighbours say of it. */
#include "vtab/register.h"
#include "vtab/values.h"

/* One row's say. Where any row is at distance 0 and rows are weighted by distance, only those count. */
typedef struct Say {
    double weight, distance;
    bool decisive;
} Say;

typedef struct Total {
    double weight, decisive;
} Total;

typedef struct Label {
    sqlite3_value *value; /* as its nearest row spells it */
    double distance;
    Total total;
} Label;

typedef struct Poll {
    Dictionary dictionary;
    Label *labels;
    size_t count, capacity;
} Poll;

typedef struct Mean {
    Total weights, sums;
} Mean;

static void add_say(Total *total, Say say, double value) {
    *(say.decisive ? &total->decisive : &total->weight) += say.weight * value;
}

static Status read_say(Host *host, const char *function, int count, sqlite3_value **arguments, Say *say) {
    static const char *const weightings[] = {"uniform", "distance", NULL};
    int by_distance = 0;
    if (count == 3)
        TRY(argument_word(host, function, "the third argument", arguments[2], weightings, &by_distance));
    Cell cell;
    TRY(argument_number(arguments[1], &cell));
    if (cell.type == SQLITE_NULL && !by_distance) cell = (Cell){.type = SQLITE_FLOAT, .number = INFINITY};
    if (!cell_is_number(&cell) || cell.number < 0)
        return REFUSE(host, "%s: the second argument must be a distance, 0 or more", function);
    bool decisive = by_distance && cell.number == 0;
    /* Any nearer, and a weighted sum could overflow. */
    *say = (Say){by_distance && !decisive ? 1 / GREATER(cell.number, 1e-150) : 1, cell.number, decisive};
    return SQLITE_OK;
}

/* Labels compare as categories do. If this one is its label's nearest so far, it takes over `spelling`. */
static Status add_vote(Poll *poll, Host *host, int count, sqlite3_value **arguments,
                       sqlite3_value **spelling) {
    Cell cell;
    Say say = {0};
    double category = 0;
    TRY(argument_number(arguments[0], &cell));
    if (cell.type == SQLITE_TEXT) cell.text = text_trimmed(cell.text);
    TRY(read_say(host, "aura_vote", count, arguments, &say));
    TRY(RESERVE(poll->labels, poll->capacity, poll->count + 1));
    TRY(dictionary_number(&poll->dictionary, &cell, &category));
    size_t serial = category_serial(category);
    if (serial == poll->count) poll->labels[poll->count++] = (Label){0};
    Label *label = poll->labels + serial;
    add_say(&label->total, say, 1);
    if (label->value && say.distance >= label->distance) return SQLITE_OK;
    sqlite3_value *farther = label->value;
    label->value = *spelling;
    label->distance = say.distance;
    *spelling = farther;
    return SQLITE_OK;
}

static void vote_step(sqlite3_context *context, int count, sqlite3_value **arguments) {
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;
    Poll *poll = sqlite3_aggregate_context(context, sizeof *poll);
    sqlite3_value *spelling = sqlite3_value_dup(arguments[0]);
    Host host = {sqlite3_context_db_handle(context), NULL};
    Status status = poll && spelling ? add_vote(poll, &host, count, arguments, &spelling) : SQLITE_NOMEM;
    sqlite3_value_free(spelling);
    if (status) result_failure(context, status, host.error);
}

static bool beats(const Label *label, const Label *other) {
    if (label->total.decisive != other->total.decisive) return label->total.decisive > other->total.decisive;
    if (label->total.decisive == 0 && label->total.weight != other->total.weight)
        return label->total.weight > other->total.weight;
    return label->distance < other->distance;
}

static void vote_final(sqlite3_context *context) {
    Poll *poll = sqlite3_aggregate_context(context, 0);
    if (!poll) return;
    size_t winner = 0;
    for (size_t i = 1; i < poll->count; i++)
        if (beats(poll->labels + i, poll->labels + winner)) winner = i;
    if (poll->count) sqlite3_result_value(context, poll->labels[winner].value);
    for (size_t i = 0; i < poll->count; i++) sqlite3_value_free(poll->labels[i].value);
    free(poll->labels);
    dictionary_clear(&poll->dictionary);
}

/* Values are read as a numeric column's are, with no options. */
static Status add_to_mean(Mean *mean, Host *host, int count, sqlite3_value **arguments) {
    Reader reader = {.numbers.host = host, .options.notation = PLAIN_NOTATION};
    Cell cell;
    double value = 0;
    TRY(argument_number(arguments[0], &cell));
    Status status = read_number(&reader, &(Field){0}, &cell, &value);
    sqlite3_finalize(reader.numbers.echo);
    if (status == SQLITE_MISMATCH)
        return REFUSE(host, "aura_mean: '%.60s' is not a number%s",
                      cell.type == SQLITE_BLOB ? "(a BLOB)" : (const char *)sqlite3_value_text(arguments[0]),
                      cell_is_number(&cell) ? " within 1e150" : "");
    if (status || isnan(value)) return status;
    Say say = {0};
    TRY(read_say(host, "aura_mean", count, arguments, &say));
    add_say(&mean->weights, say, 1);
    add_say(&mean->sums, say, value);
    return SQLITE_OK;
}

static void mean_step(sqlite3_context *context, int count, sqlite3_value **arguments) {
    Mean *mean = sqlite3_aggregate_context(context, sizeof *mean);
    Host host = {sqlite3_context_db_handle(context), NULL};
    Status status = mean ? add_to_mean(mean, &host, count, arguments) : SQLITE_NOMEM;
    if (status) result_failure(context, status, host.error);
}

static void mean_final(sqlite3_context *context) {
    const Mean *mean = sqlite3_aggregate_context(context, 0);
    if (mean && mean->weights.decisive > 0)
        sqlite3_result_double(context, mean->sums.decisive / mean->weights.decisive);
    else if (mean && mean->weights.weight > 0)
        sqlite3_result_double(context, mean->sums.weight / mean->weights.weight);
}

Status register_aggregates(Connection *connection) {
    enum { PURE = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS };
    for (int count = 2; count <= 3; count++) {
        TRY(sqlite3_create_function(connection->db, "aura_vote", count, PURE, NULL, NULL, vote_step,
                                    vote_final));
        TRY(sqlite3_create_function(connection->db, "aura_mean", count, PURE, NULL, NULL, mean_step,
                                    mean_final));
    }
    return SQLITE_OK;
}
