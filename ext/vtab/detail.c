#include "vtab/detail.h"

#include "source/arrange.h"

/* Adds up each column's term over some rows, from the aimed probe. */
static Status sum_terms(Searcher *searcher, const Neighbor *rows, size_t count, double *sums) {
    const Layout *layout = &searcher->probe.model->layout;
    for (size_t i = 0; i < count; i++) {
        const void *row = NULL;
        TRY(searcher_read(searcher, rows[i].slot, &row));
        for (uint32_t c = 0; c < layout->column_count; c++)
            sums[c] += probe_column_term(&searcher->probe, layout->columns + c, row);
    }
    return SQLITE_OK;
}

/* An outlier's terms are the means over the neighbours that its score rests on. */
static Status find_terms(Cursor *cursor, double *terms) {
    const Answer *answer = &cursor->answer;
    Searcher *searcher = &cursor->searcher;
    if (answer->kind == ANSWER_NEIGHBORS)
        return sum_terms(searcher, answer->neighbors.rows + answer->position, 1, terms);
    uint32_t slot = answer->scores.rows[answer->position].slot;
    if (slot == NO_SLOT) {
        cursor_aim(cursor);
    } else {
        cursor->aimed = false;
        TRY(searcher_aim_at_slot(searcher, slot));
    }
    TRY(scorer_search(&answer->scores.scorer, searcher, slot));
    TRY(sum_terms(searcher, searcher->nearest.items, searcher->nearest.count, terms));
    for (uint32_t c = 0; c < searcher->probe.model->layout.column_count; c++)
        terms[c] /= (double)searcher->nearest.count;
    return SQLITE_OK;
}

static Status write_terms(const Source *source, const double *terms, char **json) {
    sqlite3_str *builder = sqlite3_str_new(NULL);
    for (uint32_t c = 0; c < source->layout.column_count; c++) {
        sqlite3_str_appendall(builder, c ? "," : "{");
        append_column_name(builder, source, c);
        sqlite3_str_appendall(builder, ":");
        append_json_number(builder, terms[c]);
    }
    sqlite3_str_appendall(builder, "}");
    return finish_text(builder, json);
}

Status detail_describe(Cursor *cursor, char **json) {
    const Answer *answer = &cursor->answer;
    Index *index = cursor_index(cursor);
    if (!cursor->loan.model ||
        (answer->kind == ANSWER_SCORES && isnan(answer->scores.rows[answer->position].score.score)))
        return SQLITE_OK;
    TRY(loan_check(&cursor->loan));
    const Source *source = &index->source;
    if (source->layout.column_count != cursor->loan.model->layout.column_count)
        return host_fail(&index->site.host, SQLITE_ABORT,
                         "aura_knn: the index was rebuilt while it was being read");
    double *terms = calloc(source->layout.column_count, sizeof *terms);
    Status status = terms ? find_terms(cursor, terms) : SQLITE_NOMEM;
    if (!status) status = write_terms(source, terms, json);
    free(terms);
    return status;
}
