#include "source/verdict.h"

#include "source/names.h"

typedef struct Trial {
    Survey *survey;
    const SurveyedColumn *column;
} Trial;

/* Listing codes or many words in `missing` would throw real values away, so that is not offered first. */
static Status refuse_mixture(Source *source, const char *name, int64_t id, const Cell *cell) {
    sqlite3_str *message = source_cell_message(source, name, id);
    append_cell(message, cell);
    sqlite3_str_appendf(
        message,
        " is not a number, and the column may hold codes or labels; name it in exclude=(\"%w\") or "
        "categorical=(...). If it is numeric, correct its words, or list them in missing=(...)",
        name);
    return host_fail_with(source->host, STATUS_BAD_ROW, message);
}

static Status refuse_example(void *context, sqlite3_stmt *row) {
    const Trial *trial = context;
    Source *source = trial->survey->source;
    const char *name = trial->column->field.name;
    const Tally *tally = &trial->column->tally;
    Cell cell;
    TRY(cell_of_column(row, 0, &cell));
    TRY(cell_convert(source->reader.parser, source->reader.options.notation, &cell));
    if (tally->lookalikes < tally->words && (tally->codes || tally->different_words > MOST_PLACEHOLDERS))
        return refuse_mixture(source, name, tally->example, &cell);
    return source_refuse_cell(
        source, name, shape_of(KIND_NUMBER, 1), tally->example, &cell,
        *name == '?' ? ". If the table was imported, check that the first line is the header"
                     : ". If the column is not numeric, name it in exclude=(...) or categorical=(...)");
}

static Status refuse(Trial trial) {
    const Source *source = trial.survey->source;
    return host_query(source->host, refuse_example, &trial,
                      "SELECT r.\"%w\" FROM \"%w\".\"%w\" r WHERE r.\"%w\" = %lld", trial.column->field.name,
                      source->schema, source->table, source->rowid, (long long)trial.column->tally.example);
}

static Verdict take(KindNumber kind) {
    return (Verdict){.kind = kinds + kind};
}

static Verdict skip(const char *reason) {
    return (Verdict){.reason = reason};
}

static Verdict judge_readable(const Options *options, const TableColumn *column, const Tally *tally) {
    /* Fewer could count up by chance. */
    enum { FEWEST_COUNTED_ROWS = 10 };
    if (tally->numbers >= FEWEST_COUNTED_ROWS && tally->steps_of_one == tally->numbers - 1 &&
        name_may_count_rows(column->name))
        return skip("it counts the rows");
    if (tally->numbers || column_has_numeric_type(column)) return take(KIND_NUMBER);
    bool text_type =
        sqlite3_strlike("%TEXT%", column->type, 0) == 0 || sqlite3_strlike("%CHAR%", column->type, 0) == 0;
    return options->categorical.star && text_type ? take(KIND_CATEGORY)
                                                  : skip("no values, and no numeric type");
}

static bool is_boolean(const Tally *tally) {
    return tally->truths == tally_unreadable(tally) && tally->least >= 0 && tally->greatest <= 1;
}

/* Too many, and too varied, to be slips or placeholders among numbers. */
static bool holds_codes(const Tally *tally) {
    return tally->different_words > MOST_PLACEHOLDERS && tally->codes > tally->lookalikes &&
           too_many_are_bad((uint64_t)tally->codes,
                            (uint64_t)(tally->numbers + tally_unreadable(tally) - tally->codes));
}

static Status judge_text(Trial trial, Verdict *verdict) {
    /* In a short table even a true category has few repeats. */
    enum { FEW_CATEGORIES = 10 };
    const Source *source = trial.survey->source;
    const Tally *tally = &trial.column->tally;
    const char *name = trial.column->field.name;
    if (tally->blobs > tally->words)
        *verdict = skip("BLOBs; name it in columns to index it as a vector");
    else if (2 * tally->arrays > tally->words)
        *verdict = skip("JSON arrays; name it in columns to index it as a vector");
    else if (2 * tally->dates > tally->words)
        *verdict = skip("dates or times; name it in columns to index it");
    if (verdict->reason) return SQLITE_OK;
    if (!source->reader.options.categorical.star) {
        *verdict = skip(holds_codes(tally) ? "codes; name it in categorical to index it"
                        : tally->numbers   ? "text, with some numbers; name it in categorical, or its "
                                             "placeholders in missing, to index it"
                                           : "text; name it in categorical to index it");
        return SQLITE_OK;
    }
    int64_t values = tally->numbers + tally_unreadable(tally);
    int64_t distinct = 0;
    TRY(host_integer(source->host, &distinct,
                     "SELECT count(DISTINCT nullif(trim(r.\"%w\"), '') COLLATE NOCASE) FROM \"%w\".\"%w\" r",
                     name, source->schema, source->table));
    bool mostly_distinct = 2 * distinct > values && (distinct > FEW_CATEGORIES || distinct >= values);
    *verdict = mostly_distinct ? skip("mostly distinct text; name it in categorical to index it")
                               : take(KIND_CATEGORY);
    return SQLITE_OK;
}

Status judge_column(Survey *survey, size_t column, Verdict *verdict) {
    const TableColumn *declared = survey->table->columns + column;
    Trial trial = {survey, survey->columns + column};
    const Tally *tally = &trial.column->tally;
    if (!tally_unreadable(tally))
        *verdict = judge_readable(&survey->source->reader.options, declared, tally);
    else if (is_boolean(tally))
        *verdict = take(KIND_BOOLEAN);
    if (verdict->kind || verdict->reason) return SQLITE_OK;
    if (holds_codes(tally)) return judge_text(trial, verdict);
    if (tally_is_mostly_numbers(tally) ||
        (tally->number_sized_blobs > tally->words && column_has_numeric_type(declared)))
        return refuse(trial);
    /* One placeholder may fill most rows of a column of numbers. */
    Tally distinct = {0};
    if (tally->numbers + tally->lookalikes) TRY(survey_distinct(survey, trial.column, &distinct));
    return tally_is_mostly_numbers(&distinct) ? refuse(trial) : judge_text(trial, verdict);
}
