#include "source/reader.h"

unsigned gap_spelling(Text text) {
    static const char *const spellings[] = {"NA", "N/A", "NaN", "null", "?", NULL};
    int position = find_word(spellings, text);
    return position < 0 ? 0 : 1U << position;
}

bool cell_is_marked_missing(const Field *field, const Cell *cell) {
    bool text = cell->type == SQLITE_TEXT;
    if (cell->type == SQLITE_NULL || (text && !cell->text.size)) return true;
    for (size_t i = 0; i < field->marker_count; i++) {
        const Item *marker = field->markers[i];
        if (text ? text_equals(cell->text, marker->value)
                 : cell_is_number(cell) && cell->number == marker->number)
            return true;
    }
    return false;
}

void suggest_missing(const Cell *cell, sqlite3_str *message) {
    sqlite3_str_appendall(message, "; correct it, or if it means no value, list it in missing=(");
    append_cell(message, cell);
    sqlite3_str_appendall(message, ")");
}
