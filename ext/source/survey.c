#include "source/survey.h"

#include "base/hash.h"
#include "source/dates.h"
#include "source/scalars.h"

#include <math.h>
#include <stdlib.h>

Status survey_create(Survey *survey, Source *source, const Table *table) {
    *survey =
        (Survey){.source = source, .table = table, .columns = calloc(table->count, sizeof(SurveyedColumn))};
    if (!survey->columns) return SQLITE_NOMEM;
    for (size_t i = 0; i < table->count; i++) {
        survey->columns[i].field =
            (Field){.name = table->columns[i].name, .original = table->columns[i].name};
        TRY(field_find_markers(&survey->columns[i].field, &source->reader.options));
    }
    return SQLITE_OK;
}

void survey_free(Survey *survey) {
    for (size_t i = 0; survey->columns && i < survey->table->count; i++)
        free(survey->columns[i].field.markers);
    free(survey->columns);
}

static void tally_number(Tally *tally, double number) {
    if (!tally->numbers++) tally->least = tally->greatest = number;
    tally->steps_of_one += number == tally->greatest + 1;
    tally->least = LESSER(tally->least, number);
    tally->greatest = GREATER(tally->greatest, number);
}

/* A letter and later a digit, as in "A/5 100". */
static bool looks_like_code(Text text) {
    char first = (char)(*text.bytes | ('a' - 'A'));
    for (size_t i = 1; i < text.size && first >= 'a' && first <= 'z'; i++)
        if (text.bytes[i] >= '0' && text.bytes[i] <= '9') return true;
    return false;
}

static void tally_word(Tally *tally, const Cell *cell) {
    tally->words++;
    tally->truths += cell_truth(cell) >= 0;
    tally->dates += text_looks_like_date(cell->text);
    tally->arrays += *cell->text.bytes == '[';
    tally->codes += looks_like_code(cell->text);
    if (tally->different_words == COUNT_OF(tally->word_hashes)) return;
    uint64_t hash = hash_bytes(cell->text.bytes, cell->text.size, 0);
    for (size_t i = 0; i < tally->different_words; i++)
        if (tally->word_hashes[i] == hash) return;
    tally->word_hashes[tally->different_words++] = hash;
}

static Status tally_cell(Reader *reader, const Field *field, Tally *tally, sqlite3_stmt *row, int column) {
    /* "2,6" shows a decimal comma, which "2,600" beside it would hide. */
    enum { ANY_VALUE = 1, AMBIGUOUS_NUMBER, TELLING_NUMBER } merit = ANY_VALUE;
    Cell cell;
    double number = NAN;
    TRY(cell_of_column(row, column, &cell));
    Status status = read_number(reader, field, &cell, &number);
    if (status != STATUS_UNREADABLE) {
        if (!isnan(number)) tally_number(tally, number);
        if (cell.type == SQLITE_TEXT) tally->gap_spellings |= gap_spelling(cell.text);
        return status;
    }
    if (cell.type == SQLITE_BLOB) {
        tally->blobs++;
        tally->number_sized_blobs += blob_may_be_a_number(cell.text.size);
    } else if (cell_is_number(&cell) || text_looks_numeric(cell.text)) {
        tally->lookalikes++;
        merit = text_has_ambiguous_comma(cell.text) ? AMBIGUOUS_NUMBER : TELLING_NUMBER;
    } else {
        tally_word(tally, &cell);
    }
    if ((int)merit > tally->example_merit) {
        tally->example_merit = (int)merit;
        tally->example = sqlite3_column_int64(row, 0);
    }
    return SQLITE_OK;
}

static Status tally_row(void *context, sqlite3_stmt *row) {
    Survey *survey = context;
    int position = 0;
    for (SurveyedColumn *column = survey->first; column < survey->end; column++)
        if (column->open)
            TRY(tally_cell(&survey->source->reader, &column->field, &column->tally, row, ++position));
    return SQLITE_OK;
}

/* Goes on from `end`, for as many open columns as one statement can read. */
static Status tally_next_columns(Survey *survey, int row_limit) {
    const Source *source = survey->source;
    sqlite3_str *builder = sqlite3_str_new(NULL);
    survey->first = survey->end;
    for (size_t room = source_most_columns(source);
         room && survey->end < survey->columns + survey->table->count; survey->end++) {
        if (!survey->end->open) continue;
        survey->end->tally = (Tally){0};
        sqlite3_str_appendf(builder, ", r.\"%w\"", survey->end->field.name);
        room--;
    }
    char *list = NULL;
    Status status = finish_text(builder, &list);
    if (!status && *list)
        status = host_query(source->host, tally_row, survey,
                            "SELECT r.\"%w\"%s FROM \"%w\".\"%w\" r NOT INDEXED LIMIT %d", source->rowid,
                            list, source->schema, source->table, row_limit);
    sqlite3_free(list);
    return status;
}

Status survey_rows(Survey *survey, int row_limit) {
    survey->end = survey->columns;
    do {
        TRY(tally_next_columns(survey, row_limit));
    } while (survey->end > survey->first);
    return SQLITE_OK;
}

Status survey_distinct(Survey *survey, const SurveyedColumn *column, Tally *tally) {
    Source *source = survey->source;
    SurveyedColumn alone = {.field = column->field, .open = true};
    TRY(host_query(source->host, tally_row, &(Survey){.source = source, .first = &alone, .end = &alone + 1},
                   "SELECT DISTINCT 0, r.\"%w\" FROM \"%w\".\"%w\" r", column->field.name, source->schema,
                   source->table));
    *tally = alone.tally;
    return SQLITE_OK;
}
