#include "analysis/outliers/scorer.h"

#include "search/duplicates.h"

void scorer_free(Scorer *scorer) {
    score_table_free(&scorer->known);
    for (uint32_t i = 0; scorer->blocks && i < scorer->job.threads; i++) block_cache_free(scorer->blocks + i);
    free(scorer->blocks);
    *scorer = (Scorer){0};
}

Status scorer_search_until(const Scorer *scorer, Searcher *searcher, uint32_t slot, double enough) {
    if (scorer->graph && slot != NO_SLOT) return graph_load_edges(scorer->graph, searcher, slot);
    Request request = scorer->request;
    request.skip = slot;
    request.enough = enough;
    return search_from_row(searcher, &request);
}

Status scorer_search(const Scorer *scorer, Searcher *searcher, uint32_t slot) {
    return scorer_search_until(scorer, searcher, slot, 0);
}

GapEffect gap_effect(const Probe *probe) {
    const Model *model = probe->model;
    const Layout *layout = &model->layout;
    if (probe->present == layout->attributes) return (GapEffect){1, false};
    bool squared = layout->metric->root_of_sum;
    double all = 0;
    double present = 0;
    int absent_less_present = 0;
    for (const Column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
        bool given = false;
        /* A place has one term, and a vector has one for each element. */
        uint32_t terms = column->traits.place ? 1 : column->width;
        for (uint32_t i = column->first; i < column->first + terms; i++) {
            all += squared ? model->weights[i] * model->weights[i] : model->weights[i];
            present += squared ? probe->weights[i] * probe->weights[i] : probe->weights[i];
            given |= !isnan(probe->query[i]);
        }
        if (model->weights[column->first] > 0) absent_less_present += given ? -1 : 1;
    }
    double ratio = present > 0 ? all / present : 1;
    return (GapEffect){squared ? sqrt(ratio) : ratio, absent_less_present > 0};
}

Score score_from_search(const Scorer *scorer, const Searcher *searcher, GapEffect gaps) {
    const Nearest *nearest = &searcher->nearest;
    Score score = {NAN, NAN, searcher->candidates};
    if (!nearest->count || gaps.unscorable) return score;
    score.score = score.distance = nearest->items[nearest->count - 1].distance * gaps.stretch;
    if (scorer->kind != OUTLIER_MEAN) return score;
    double sum = 0;
    for (size_t i = 0; i < nearest->count; i++) sum += nearest->items[i].distance;
    score.score = sum / (double)nearest->count * gaps.stretch;
    return score;
}
