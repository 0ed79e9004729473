#include "source/categories.h"

#include "source/survey.h"

static Status note_spelling(void *spellings, sqlite3_stmt *row) {
    Cell cell;
    TRY(cell_of_column(row, 1, &cell));
    if (cell.type == SQLITE_TEXT) *(unsigned *)spellings |= gap_spelling(text_trimmed(cell.text));
    return SQLITE_OK;
}

static Status find_numeric_spellings(Survey *survey, int row_limit, unsigned *spellings) {
    TRY(survey_rows(survey, row_limit));
    for (SurveyedColumn *column = survey->columns; column < survey->columns + survey->table->count;
         column++) {
        if (column->open && tally_is_mostly_numbers(&column->tally))
            *spellings |= column->tally.gap_spellings;
        column->open &= column->tally.words <= column->tally.numbers;
    }
    return SQLITE_OK;
}

static Status choose_kinds(Survey *survey) {
    Source *source = survey->source;
    unsigned numeric = 0;
    int rows_read = 0;
    for (size_t i = 0; i < survey->table->count; i++)
        survey->columns[i].open =
            !list_has(&source->reader.options.categorical, survey->table->columns[i].name);
    for (Field *field = source->fields.items; field < source->fields.items + source->fields.count; field++) {
        if (field->shape.kind != kinds + KIND_CATEGORY) continue;
        unsigned own = 0;
        TRY(source_each_value(source, field->name, note_spelling, &own));
        if (!rows_read) TRY(find_numeric_spellings(survey, rows_read = HOPEFUL_ROWS, &numeric));
        if (own & ~numeric && rows_read != ALL_ROWS)
            TRY(find_numeric_spellings(survey, rows_read = ALL_ROWS, &numeric));
        if (numeric && !(own & ~numeric)) field->shape = shape_of(KIND_CATEGORY_WITH_GAPS, 1);
    }
    return SQLITE_OK;
}

Status source_choose_category_kinds(Source *source, const Table *table) {
    Survey survey;
    Status status = survey_create(&survey, source, table);
    if (!status) status = choose_kinds(&survey);
    survey_free(&survey);
    return status;
}
