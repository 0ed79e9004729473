/* Counts what sorts of value a table's columns hold. */
#ifndef AURAKNN_SURVEY_H
#define AURAKNN_SURVEY_H

#include "source/source.h"
#include "source/table.h"

/* Enough to see past a few gaps at the top of a column, and quick however long the table. */
enum { HOPEFUL_ROWS = 256, ALL_ROWS = -1 };

/* More different words than this are not just a column's ways to spell a gap. */
enum { MOST_PLACEHOLDERS = 3 };

/* Of a column's values, missing ones aside. */
typedef struct Tally {
    int64_t numbers, lookalikes, blobs, words;
    int64_t truths, dates, arrays, codes; /* among the words */
    int64_t number_sized_blobs;
    uint64_t word_hashes[MOST_PLACEHOLDERS + 1];
    size_t different_words; /* as far as there is room for their hashes */
    double least, greatest;
    int64_t steps_of_one;   /* numbers that are one more than any before them */
    unsigned gap_spellings; /* see `gap_spelling` */
    int64_t example;        /* the rowid of the unreadable value that best shows the cause */
    int example_merit;
} Tally;

typedef struct SurveyedColumn {
    Field field;
    bool open; /* its values are to be read */
    Tally tally;
} SurveyedColumn;

typedef struct Survey {
    Source *source;
    const Table *table;
    SurveyedColumn *columns;     /* one for each of the table's */
    SurveyedColumn *first, *end; /* of the query that is running */
} Survey;

/* No column is open at first. `survey` needs freeing whether or not this succeeds. */
Status survey_create(Survey *survey, Source *source, const Table *table);
void survey_free(Survey *survey);

/* Tallies the open columns afresh. */
Status survey_rows(Survey *survey, int row_limit);

/* Tallies each of a column's values once. */
Status survey_distinct(Survey *survey, const SurveyedColumn *column, Tally *tally);

static inline int64_t tally_unreadable(const Tally *tally) {
    return tally->lookalikes + tally->blobs + tally->words;
}

static inline bool tally_is_mostly_numbers(const Tally *tally) {
    return tally->numbers + tally->lookalikes > tally->blobs + tally->words;
}

#endif
