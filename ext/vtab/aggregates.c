#include "vtab/aggregates.h"

#include "analysis/vote.h"
#include "vtab/arguments.h"

/* Any nearer, and a sum weighted by one over the distance could overflow. */
static const double least_distance = 1 / MAX_MAGNITUDE;

/* Values are read as a column's are, with no options. */
static Status read_value(Reader *reader, sqlite3_context *context, KindNumber kind, sqlite3_value *value,
                         Cell *cell, double *number) {
    reader->parser = &((Connection *)sqlite3_user_data(context))->environment.parser;
    reader->options.notation = PLAIN_NOTATION;
    TRY(cell_of_value(value, cell));
    return kinds[kind].read(reader, &(Field){0}, cell, 1, number);
}

/* Where rows are weighted by distance and any is at 0, only those count. */
static Status weigh_row(Host *host, const char *function, int count, sqlite3_value **arguments,
                        Ballot *ballot) {
    static const char *const weightings[] = {"uniform", "distance", NULL};
    int by_distance = 0;
    if (count == 3)
        TRY(argument_word(host, function, "the third argument", arguments[2], weightings, &by_distance));
    Cell cell;
    TRY(argument_number(arguments[1], &cell));
    if (cell.type == SQLITE_NULL && !by_distance) cell = (Cell){.type = SQLITE_FLOAT, .number = INFINITY};
    if (!cell_is_number(&cell) || cell.number < 0)
        return REFUSE(host, "%s: the second argument must be a distance, 0 or more", function);
    ballot->distance = cell.number;
    ballot->decisive = by_distance && cell.number == 0;
    ballot->weight = by_distance && !ballot->decisive ? 1 / GREATER(cell.number, least_distance) : 1;
    return SQLITE_OK;
}

typedef struct Election {
    Reader reader;
    Vote vote;
    uint32_t voters;
    sqlite3_value **spellings; /* of each of the vote's labels, by its nearest row */
    size_t spelling_count, spelling_capacity;
} Election;

static Status keep_spelling(Election *election, size_t place, sqlite3_value *label) {
    if (place == election->spelling_capacity)
        TRY(memory_reserve(&election->spellings, &election->spelling_capacity, place + 1,
                           sizeof(sqlite3_value *)));
    if (place == election->spelling_count) election->spellings[election->spelling_count++] = NULL;
    sqlite3_value_free(election->spellings[place]);
    election->spellings[place] = sqlite3_value_dup(label);
    return election->spellings[place] ? SQLITE_OK : SQLITE_NOMEM;
}

static Status add_vote(sqlite3_context *context, Host *host, int count, sqlite3_value **arguments) {
    Election *election = sqlite3_aggregate_context(context, sizeof *election);
    if (!election) return SQLITE_NOMEM;
    Cell cell;
    double category = NAN;
    TRY(read_value(&election->reader, context, KIND_CATEGORY, arguments[0], &cell, &category));
    if (isnan(category)) return SQLITE_OK;
    Ballot ballot = {.label = (uint32_t)category_serial(category), .voter = election->voters++};
    TRY(weigh_row(host, "aura_vote", count, arguments, &ballot));
    const Support *support = NULL;
    TRY(vote_cast(&election->vote, ballot, &support));
    if (support->nearest.voter != ballot.voter) return SQLITE_OK;
    return keep_spelling(election, (size_t)(support - election->vote.labels), arguments[0]);
}

void vote_step(sqlite3_context *context, int count, sqlite3_value **arguments) {
    Host host = {sqlite3_context_db_handle(context), NULL};
    Status status = add_vote(context, &host, count, arguments);
    if (status) result_failure(context, &host, status);
}

/* SQLite calls this after a failed step too, when the winner may have no spelling. */
void vote_final(sqlite3_context *context) {
    Election *election = sqlite3_aggregate_context(context, 0);
    if (!election) return;
    const Support *winner = vote_winner(&election->vote);
    for (size_t i = 0; i < election->spelling_count; i++) {
        if (election->vote.labels + i == winner && election->spellings[i])
            sqlite3_result_value(context, election->spellings[i]);
        sqlite3_value_free(election->spellings[i]);
    }
    free(election->spellings);
    vote_free(&election->vote);
    dictionary_free(&election->reader.dictionary);
}

/* By whether the rows are decisive. */
typedef struct Mean {
    double weights[2], sums[2];
} Mean;

static Status add_to_mean(sqlite3_context *context, Host *host, int count, sqlite3_value **arguments) {
    Mean *mean = sqlite3_aggregate_context(context, sizeof *mean);
    if (!mean) return SQLITE_NOMEM;
    Reader reader = {0};
    Cell cell;
    double value = 0;
    Status status = read_value(&reader, context, KIND_NUMBER, arguments[0], &cell, &value);
    if (status == STATUS_UNREADABLE) {
        sqlite3_str *message = sqlite3_str_new(NULL);
        sqlite3_str_appendall(message, "aura_mean: ");
        append_cell(message, &cell);
        sqlite3_str_appendall(message,
                              cell_is_number(&cell) ? " is not a number within 1e150" : " is not a number");
        return host_fail_with(host, STATUS_REFUSED, message);
    }
    if (status || isnan(value)) return status;
    Ballot row = {0};
    TRY(weigh_row(host, "aura_mean", count, arguments, &row));
    mean->weights[row.decisive] += row.weight;
    mean->sums[row.decisive] += row.weight * value;
    return SQLITE_OK;
}

void mean_step(sqlite3_context *context, int count, sqlite3_value **arguments) {
    Host host = {sqlite3_context_db_handle(context), NULL};
    Status status = add_to_mean(context, &host, count, arguments);
    if (status) result_failure(context, &host, status);
}

void mean_final(sqlite3_context *context) {
    const Mean *mean = sqlite3_aggregate_context(context, 0);
    bool decisive = mean && mean->weights[true] > 0;
    if (mean && mean->weights[decisive] > 0)
        sqlite3_result_double(context, mean->sums[decisive] / mean->weights[decisive]);
}
