#include "source/imports.h"

#include <math.h>

static const char lone_returns[] =
    "The file's lines seem to end in CR alone, so that all of it became the header; "
    "convert the line ends to LF and import it again";

/* A spreadsheet's heading of two lines has CR LF or LF. */
static bool has_lone_returns(const Table *table) {
    for (size_t i = 0; i < table->count; i++) {
        Text name = text_trimmed(text_from(table->columns[i].name));
        const char *found = memchr(name.bytes, '\r', name.size);
        if (found && found[1] != '\n') return true;
    }
    return false;
}

const char *import_fault(const Table *table) {
    if (has_lone_returns(table)) return lone_returns;
    const char *first = table->columns->name;
    if (strchr(first, ';'))
        return "The file's separator seems to be a semicolon; import it after .mode csv and .separator \";\"";
    if (strchr(first, '\t'))
        return "The file's separator seems to be a tab; import it again after .mode tabs";
    return table->count == 1
               ? "If it was imported, check the separator, and that the first line is the header"
               : NULL;
}

Status import_check_line_ends(Host *host, const Table *table) {
    return has_lone_returns(table)
               ? REFUSE(host, "aura_knn: table \"%w\" has line ends in its columns' names. %s", table->name,
                        lone_returns)
               : SQLITE_OK;
}

/* NaN if it is none. The shell adds "_2" and the like to names that repeat. */
static Status name_as_number(Reader *reader, const char *name, double *number) {
    Cell cell = {.type = SQLITE_TEXT, .text = {name, strcspn(name, "_")}};
    TRY(cell_convert(reader->parser, reader->options.notation, &cell));
    *number = cell_is_number(&cell) ? cell.number : NAN;
    return SQLITE_OK;
}

/*
 * Years, wavelengths and pandas' 0, 1, 2 are numbers too, but they are series: they rise by small whole
 * steps, or for longer than a row would by chance.
 */
Status import_check_header(const Survey *survey) {
    enum { DECADE = 10, LONG_RISE = 6 };
    size_t numeric = 0;
    size_t named_as_a_value = 0;
    double previous = NAN;
    bool rising = true;
    bool small_steps = true;
    const char *example = NULL;
    for (const SurveyedColumn *column = survey->columns; column < survey->columns + survey->table->count;
         column++) {
        const Tally *tally = &column->tally;
        double name = NAN;
        if (!tally_is_mostly_numbers(tally)) continue;
        numeric++;
        TRY(name_as_number(&survey->source->reader, column->field.name, &name));
        if (isnan(name)) continue;
        rising &= !(name <= previous);
        small_steps &= name == trunc(name) && !(name > previous + DECADE);
        previous = name;
        double spread = tally->greatest - tally->least;
        if (name < tally->least - spread || name > tally->greatest + spread) continue;
        named_as_a_value++;
        example = column->field.name;
    }
    if ((rising && (small_steps || named_as_a_value >= LONG_RISE)) || 2 * named_as_a_value <= numeric)
        return SQLITE_OK;
    return REFUSE(survey->source->host,
                  "aura_knn: table \"%w\" seems to come from a file with no header, since names such as "
                  "\"%w\" look like its values; create the "
                  "table first, and import the file into it. If the names are right, say columns=*",
                  survey->table->name, example);
}
