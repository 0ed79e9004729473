#include "vtab/question.h"

#include "vtab/arguments.h"

enum {
    DEFAULT_MARGIN = 10,      /* the paper's largest, and the one that it scales up with */
    DEFAULT_OUTLIER_K = 20,   /* scikit-learn's, for the local outlier factor */
    MAX_QUERY_BYTES = 1 << 20 /* 64 for each of the most attributes that an index may have */
};

const char *const method_names[] = {"exact", "scan", "pyramid", "three_bits", "znp", NULL};
const char *const outlier_names[] = {"kth", "mean", "lof", NULL};

uint64_t question_hash(const Question *question) {
    const Task *task = &question->task;
    Text query = question->subject.query.text;
    int64_t parts[] = {task->k,
                       task->method,
                       task->outlier,
                       (int64_t)double_bits(task->margin),
                       question->subject.query_id,
                       question->subject.query.type};
    return hash_bytes(parts, sizeof parts, hash_bytes(query.bytes, query.size, 0));
}

/* Rounds towards zero, which never narrows a bound on whole numbers. */
static int64_t whole_bound(const Cell *cell) {
    if (cell->type == SQLITE_INTEGER) return cell->integer;
    return cell->number >= 0x1p63 ? INT64_MAX : (int64_t)GREATER(cell->number, -0x1p63);
}

/* A bound that is no number is left to SQLite. */
static void read_bound(Scope *scope, Role role, const Cell *cell) {
    if (!cell_is_number(cell)) return;
    if (role == ROLE_LEAST_ID) scope->ids.least = whole_bound(cell);
    if (role == ROLE_GREATEST_ID) scope->ids.greatest = whole_bound(cell);
    if (role == ROLE_LEAST_DIST) scope->least_distance = cell->number;
    if (role == ROLE_GREATEST_DIST) scope->greatest_distance = cell->number;
    int64_t rows = LESSER(whole_bound(cell), MAX_ROWS);
    if (role == ROLE_LIMIT && rows >= 0) scope->wanted = rows;
    if (role == ROLE_OFFSET && rows > 0 && scope->wanted != NOT_GIVEN) scope->wanted += rows;
}

/* A number may just be no row's id. Anything else is a mistake, which no rows would hide. */
static Status read_query_id(Question *question, Host *host, const Cell *cell, bool was_text) {
    question->subject.has_query_id = true;
    if (cell_integer(cell, &question->subject.query_id)) return SQLITE_OK;
    question->impossible = true;
    if (cell_is_number(cell) && !was_text) return SQLITE_OK;
    sqlite3_str *message = sqlite3_str_new(NULL);
    sqlite3_str_appendall(message,
                          "aura_knn: query_id must be the rowid of a source row, which is an integer");
    return refuse_argument(host, message, cell);
}

static Status read_argument(Question *question, Host *host, Role role, sqlite3_value *value) {
    Task *task = &question->task;
    if (role == ROLE_ID_LIST) {
        question->scope.id_list = value;
        return SQLITE_OK;
    }
    Cell cell;
    bool was_text = role == ROLE_QUERY_ID && sqlite3_value_type(value) == SQLITE_TEXT;
    TRY(role == ROLE_QUERY ? cell_of_value(value, &cell) : argument_number(value, &cell));
    if (cell.type == SQLITE_NULL) {
        question->impossible = true;
        return SQLITE_OK;
    }
    switch (role) {
    case ROLE_QUERY:
        question->subject.query = cell;
        if (cell.text.size <= MAX_QUERY_BYTES) return SQLITE_OK;
        return REFUSE(host, "aura_knn: the query has %lld bytes, and the limit is 1 MB (%d bytes)",
                      (long long)cell.text.size, MAX_QUERY_BYTES);
    case ROLE_K:
        task->k = cell.integer;
        if (cell.type == SQLITE_INTEGER && cell.integer >= 0) return SQLITE_OK;
        return argument_integer(host, "aura_knn", "k", value, 0, &task->k);
    case ROLE_METHOD:
        return argument_word(host, "aura_knn", "method", value, method_names, &task->method);
    case ROLE_OUTLIER:
        return argument_word(host, "aura_knn", "outlier", value, outlier_names, &task->outlier);
    case ROLE_MARGIN:
        task->margin = cell.number;
        if (cell_is_number(&cell) && cell.number >= 1) return SQLITE_OK;
        return REFUSE(host, "aura_knn: margin must be a number, 1 or more");
    case ROLE_QUERY_ID:
        return read_query_id(question, host, &cell, was_text);
    case ROLE_ID:
        question->scope.has_id = true;
        question->impossible |= !cell_integer(&cell, &question->scope.id);
        return SQLITE_OK;
    default:
        read_bound(&question->scope, role, &cell);
        return SQLITE_OK;
    }
}

static Status check_task(Task *task, const Subject *subject, Host *host, const char *table) {
    if (subject->query.type && subject->has_query_id)
        return REFUSE(host, "aura_knn: give query or query_id, not both");
    if (!subject_is_given(subject) && task->outlier == NOT_GIVEN)
        return REFUSE(host,
                      "aura_knn: say what to search for with query, query_id or outlier, as in "
                      "SELECT id, dist FROM \"%w\" WHERE query = '[1, 2, 3]' AND k = 10 (in an outer join, "
                      "put these in ON)",
                      table);
    if (task->method == METHOD_ZNP && subject_is_given(subject))
        return REFUSE(host, "aura_knn: method 'znp' only scores a whole table's outliers; a search takes "
                            "'exact', 'scan', 'pyramid' or 'three_bits'");
    if (task->outlier != NOT_GIVEN) {
        if (task->k == NOT_GIVEN) task->k = DEFAULT_OUTLIER_K;
        return task->k ? SQLITE_OK : REFUSE(host, "aura_knn: k must be at least 1 for an outlier score");
    }
    if (task->k == NOT_GIVEN && task->method > METHOD_SCAN)
        return REFUSE(host, "aura_knn: method '%s' needs k, as in AND k = 10", method_names[task->method]);
    return SQLITE_OK;
}

Status question_read(Question *question, Host *host, const char *table, const char *roles,
                     sqlite3_value **arguments) {
    *question = (Question){
        .task = {.k = NOT_GIVEN, .margin = DEFAULT_MARGIN, .outlier = NOT_GIVEN},
        .scope = {.ids = {INT64_MIN, INT64_MAX}, .greatest_distance = INFINITY, .wanted = NOT_GIVEN},
        .roles = roles};
    for (size_t i = 0; roles[i]; i++) TRY(read_argument(question, host, (Role)roles[i], arguments[i]));
    return question->impossible ? SQLITE_OK : check_task(&question->task, &question->subject, host, table);
}
