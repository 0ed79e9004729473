/* What reading a cell needs, and the functions that make up a kind of column. */
#ifndef AURAKNN_READER_H
#define AURAKNN_READER_H

#include "source/dictionary.h"
#include "source/fields.h"

typedef struct Reader {
    Parser *parser;
    Options options;
    Dictionary dictionary;
    Holds *holds; /* set while a query is being read */
} Reader;

/* Sets `width` if a value is of this kind, and otherwise leaves it 0. */
typedef Status KindRecogniser(Reader *reader, const Field *field, Cell *cell, uint32_t *width);

/* Writes a cell's `width` values as they lie in a row, with NaN if missing, or gives STATUS_UNREADABLE. */
typedef Status KindReader(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values);

/* Follows an unreadable cell in a message, with what is wrong and how to mend it: " is not a number". */
typedef void KindExplainer(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message);

/* Gives the mean of some rows' values, one for each attribute of the column, as the field would hold it. */
typedef void KindWriter(Parser *parser, sqlite3_context *context, const double *means, uint32_t width);

/* A bit for each of NA and the like, which numeric columns take for gaps, and 0 for other text. */
unsigned gap_spelling(Text text);

/* NULL, empty, or listed in `missing`. The cell has been converted. */
bool cell_is_marked_missing(const Field *field, const Cell *cell);

/* "; correct it, or ... missing=(...)" */
void suggest_missing(const Cell *cell, sqlite3_str *message);

static inline bool cell_is_missing(const Field *field, const Cell *cell) {
    return cell_is_marked_missing(field, cell) || (cell->type == SQLITE_TEXT && gap_spelling(cell->text));
}

#endif
