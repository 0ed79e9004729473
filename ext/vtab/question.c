#include "vtab/question.h"

#include "vtab/query.h"
#include "vtab/values.h"

enum { DEFAULT_MARGIN = 10, DEFAULT_OUTLIER_K = 20 };

const char *const method_names[] = {"exact", "scan", "pyramid", "three_bits", "znp", NULL};
const char *const outlier_names[] = {"kth", "mean", "lof", NULL};

bool subjects_equal(const Subject *a, const Subject *b) {
    return a->k == b->k && a->query_id == b->query_id && a->margin == b->margin && a->method == b->method &&
           a->outlier == b->outlier && a->has_query == b->has_query && a->has_query_id == b->has_query_id;
}

/* Rounds towards zero, which never narrows a bound on whole numbers. */
static int64_t whole_bound(const Cell *cell) {
    if (cell->type == SQLITE_INTEGER) return cell->integer;
    return cell->number >= 0x1p63 ? INT64_MAX : (int64_t)GREATER(cell->number, -0x1p63);
}

/* A bound that is no number is left to SQLite. */
static void read_bound(Scope *scope, Role role, const Cell *cell) {
    if (!cell_is_number(cell)) return;
    if (role == ROLE_LEAST_ID) scope->least_id = whole_bound(cell);
    if (role == ROLE_GREATEST_ID) scope->greatest_id = whole_bound(cell);
    if (role == ROLE_LEAST_DIST) scope->least_distance = cell->number;
    if (role == ROLE_GREATEST_DIST) scope->greatest_distance = cell->number;
    int64_t rows = LESSER(whole_bound(cell), MAX_ROWS);
    if (role == ROLE_LIMIT && rows >= 0) scope->wanted = rows;
    if (role == ROLE_OFFSET && rows > 0 && scope->wanted != NOT_GIVEN) scope->wanted += rows;
}

static Status read_argument(Question *question, Host *host, Role role, sqlite3_value *value) {
    Subject *subject = &question->subject;
    if (role == ROLE_ID_LIST) {
        question->scope.id_list = value;
        return SQLITE_OK;
    }
    Cell cell;
    TRY(role == ROLE_QUERY ? cell_of_value(value, &cell) : argument_number(value, &cell));
    subject->has_query |= role == ROLE_QUERY;
    subject->has_query_id |= role == ROLE_QUERY_ID;
    if (cell.type == SQLITE_NULL) {
        question->impossible = true;
        return SQLITE_OK;
    }
    switch (role) {
    case ROLE_QUERY:
        question->query = cell;
        if (cell.text.size <= MAX_QUERY_BYTES) return SQLITE_OK;
        return REFUSE(host, "aura_knn: the query has %lld bytes, and the limit is 1 MB (%d bytes)",
                      (long long)cell.text.size, MAX_QUERY_BYTES);
    case ROLE_K:
        if (cell.type == SQLITE_INTEGER && cell.integer >= 0) {
            subject->k = cell.integer;
            return SQLITE_OK;
        }
        return argument_integer(host, "aura_knn", "k", value, 0, &subject->k);
    case ROLE_METHOD:
        return argument_word(host, "aura_knn", "method", value, method_names, &subject->method);
    case ROLE_OUTLIER:
        return argument_word(host, "aura_knn", "outlier", value, outlier_names, &subject->outlier);
    case ROLE_MARGIN:
        subject->margin = cell.number;
        return cell_is_number(&cell) && cell.number >= 1
                   ? SQLITE_OK
                   : REFUSE(host, "aura_knn: margin must be a number, 1 or more");
    case ROLE_QUERY_ID:
        question->impossible |= !cell_integer(&cell, &subject->query_id);
        return SQLITE_OK;
    case ROLE_ID:
        question->scope.has_id = true;
        question->impossible |= !cell_integer(&cell, &question->scope.id);
        return SQLITE_OK;
    default:
        read_bound(&question->scope, role, &cell);
        return SQLITE_OK;
    }
}

static Status check_subject(Subject *subject, Host *host, const char *table) {
    bool from_one_record = subject->has_query || subject->has_query_id;
    if (subject->has_query && subject->has_query_id)
        return REFUSE(host, "aura_knn: give query or query_id, not both");
    if (!from_one_record && subject->outlier == NOT_GIVEN)
        return REFUSE(host,
                      "aura_knn: say what to search for with query, query_id or outlier, as in "
                      "SELECT id, dist FROM \"%w\" WHERE query = '[1, 2, 3]' AND k = 10 (in an outer join, "
                      "put these in ON)",
                      table);
    if (subject->method == METHOD_ZNP && from_one_record)
        return REFUSE(host, "aura_knn: method 'znp' only scores a whole table's outliers; a search takes "
                            "'exact', 'scan', 'pyramid' or 'three_bits'");
    if (subject->outlier != NOT_GIVEN) {
        if (subject->k == NOT_GIVEN) subject->k = DEFAULT_OUTLIER_K;
        return subject->k ? SQLITE_OK : REFUSE(host, "aura_knn: k must be at least 1 for an outlier score");
    }
    if (subject->k == NOT_GIVEN && subject->method > METHOD_SCAN)
        return REFUSE(host, "aura_knn: method '%s' needs k, as in AND k = 10", method_names[subject->method]);
    return SQLITE_OK;
}

Status question_read(Question *question, Host *host, const char *table, const char *roles,
                     sqlite3_value **arguments) {
    *question = (Question){.subject = {.k = NOT_GIVEN, .margin = DEFAULT_MARGIN, .outlier = NOT_GIVEN},
                           .scope = {.least_id = INT64_MIN,
                                     .greatest_id = INT64_MAX,
                                     .greatest_distance = INFINITY,
                                     .wanted = NOT_GIVEN}};
    for (size_t i = 0; roles[i]; i++) TRY(read_argument(question, host, (Role)roles[i], arguments[i]));
    return question->impossible ? SQLITE_OK : check_subject(&question->subject, host, table);
}

static Status include_listed(sqlite3_value *list, Model *model, Filter *filter) {
    sqlite3_value *value = NULL;
    Status status = sqlite3_vtab_in_first(list, &value);
    for (; !status; status = sqlite3_vtab_in_next(list, &value)) {
        Cell cell;
        int64_t id = 0;
        uint32_t slot = NO_SLOT;
        TRY(argument_number(value, &cell));
        if (cell_integer(&cell, &id)) TRY(model_find(model, id, &slot));
        if (slot != NO_SLOT) filter_add(filter, slot);
    }
    return status == SQLITE_DONE ? SQLITE_OK : status;
}

Status scope_filter(const Scope *scope, Model *model, Filter **filter) {
    bool bounded = scope->least_id != INT64_MIN || scope->greatest_id != INT64_MAX;
    *filter = NULL;
    if (!scope->id_list && !bounded) return SQLITE_OK;
    *filter = calloc(1, sizeof(Filter));
    if (!*filter) return SQLITE_NOMEM;
    TRY(filter_reset(*filter, model));
    if (scope->id_list) return include_listed(scope->id_list, model, *filter);
    for (uint32_t slot = 0; slot < model->slot_count; slot++)
        if (model->ids[slot] >= scope->least_id && model->ids[slot] <= scope->greatest_id)
            filter_add(*filter, slot);
    return SQLITE_OK;
}
