#include "analysis/impute/answers.h"

#include "analysis/impute/donors.h"
#include "base/hash.h"
#include "cmm/cache.h"

/* Many imputers serve only one row. */
enum { FIRST_TABLE_SIZE = 8 };

void answers_free(Answers *answers) {
    free(answers->gaps);
    free(answers->values);
    free(answers->rows);
    free(answers->table);
    free(answers->scratch);
    *answers = (Answers){0};
}

size_t answers_end_of_row(const Answers *answers, size_t first) {
    size_t end = first + 1;
    while (end < answers->gap_count && answers->gaps[end].slot == answers->gaps[first].slot) end++;
    return end;
}

/* All that a row's answers depend on, in bytes that are equal if that is. No stored value is infinite. */
static Status read_key(const Job *job, uint32_t slot, double *key) {
    const Model *model = job->model;
    const void *row = NULL;
    TRY(cache_read(model, job->source, slot, model->spare_row, &row));
    row_values(&model->layout, row, key);
    for (size_t i = 0; i < model->layout.attributes; i++)
        key[i] = isnan(key[i]) ? INFINITY : model->weights[i] > 0 ? key[i] + 0.0 : 0;
    return STATUS_OK;
}

static Status grow_table(Answers *answers) {
    /* The largest table still has an empty place, since there are at most MAX_ROWS rows. */
    if (answers->table_size > MAX_ROWS) return STATUS_OK;
    uint32_t size = GREATER(2 * answers->table_size, (uint32_t)FIRST_TABLE_SIZE);
    uint32_t *table = calloc(size, sizeof *table);
    if (!table) return STATUS_NO_MEMORY;
    for (uint32_t i = 0; i < answers->row_count; i++) {
        uint32_t at = answers->rows[i].hash & (size - 1);
        while (table[at]) at = (at + 1) & (size - 1);
        table[at] = i + 1;
    }
    free(answers->table);
    answers->table = table;
    answers->table_size = size;
    return STATUS_OK;
}

static Status add_gaps(Answers *answers, const Model *model, uint32_t slot) {
    size_t first_value = answers->value_count;
    for (uint32_t c = 0; c < model->layout.column_count; c++) {
        const Column *column = model->layout.columns + c;
        if (has_value(model, slot, column)) continue;
        TRY(RESERVE(answers->gaps, answers->gap_capacity, answers->gap_count + 1));
        answers->gaps[answers->gap_count++] = (Gap){slot, c, NO_SLOT, answers->value_count};
        answers->value_count += column->width;
    }
    ASSERT(answers->value_count > first_value);
    TRY(RESERVE(answers->values, answers->value_capacity, answers->value_count));
    memset(answers->values + first_value, 0, (answers->value_count - first_value) * sizeof(double));
    return STATUS_OK;
}

Status answers_for_row(Answers *answers, const Job *job, uint32_t slot, AnsweredRow *answered) {
    size_t attributes = job->model->layout.attributes;
    size_t key_size = attributes * sizeof(double);
    if (!answers->scratch) answers->scratch = malloc(2 * key_size);
    if (!answers->scratch) return STATUS_NO_MEMORY;
    if (2 * answers->row_count >= answers->table_size) TRY(grow_table(answers));
    double *key = answers->scratch;
    double *other_key = key + attributes;
    TRY(read_key(job, slot, key));
    *answered = (AnsweredRow){slot, (uint32_t)hash_bytes(key, key_size, 0), answers->gap_count};

    uint32_t mask = answers->table_size - 1;
    uint32_t at = answered->hash & mask;
    for (; answers->table[at]; at = (at + 1) & mask) {
        const AnsweredRow *other = answers->rows + answers->table[at] - 1;
        if (other->hash != answered->hash) continue;
        TRY(read_key(job, other->slot, other_key));
        if (memcmp(key, other_key, key_size) != 0) continue;
        answered->first_gap = other->first_gap;
        return STATUS_OK;
    }
    TRY(RESERVE(answers->rows, answers->row_capacity, answers->row_count + 1));
    answers->rows[answers->row_count++] = *answered;
    answers->table[at] = (uint32_t)answers->row_count;
    return add_gaps(answers, job->model, slot);
}
