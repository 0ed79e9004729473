#include "analysis/outliers/outliers.h"

#include "base/sort.h"
#include "search/duplicates.h"

/* scikit-learn's guard against dividing by a mean reach of zero. */
static const double least_reach = 1e-10;

/* A row's k nearest, with distances scaled up for its gaps. */
typedef struct Neighborhood {
    double k_distance; /* at least the distance to the nearest row that differs */
    double density;    /* negative until known */
    uint32_t count;
    struct Member {
        double distance;
        uint32_t slot;
    } members[];
} Neighborhood;

void scorer_free(Scorer *scorer) {
    for (uint32_t slot = 0; scorer->neighborhoods && slot < scorer->slot_count; slot++)
        free(scorer->neighborhoods[slot]);
    free(scorer->neighborhoods);
    free(scorer->scores);
    free(scorer->scored);
    *scorer = (Scorer){0};
}

typedef struct Gaps {
    double stretch; /* makes up for the columns that the aimed row lacks */
    bool too_many;
} Gaps;

static Gaps measure_gaps(const Probe *probe) {
    const Model *model = probe->model;
    const Layout *layout = &model->layout;
    if (probe->present == layout->attributes) return (Gaps){1, false};
    bool squared = layout->metric->root_of_sum;
    double all = 0;
    double present = 0;
    int absent_less_present = 0;
    for (const Column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
        bool given = false;
        for (uint32_t i = column->first; i < column->first + column->width; i++) {
            all += squared ? model->weights[i] * model->weights[i] : model->weights[i];
            present += squared ? probe->weights[i] * probe->weights[i] : probe->weights[i];
            given |= !isnan(probe->query[i]);
        }
        const Extent *extent = model->extents + column->first;
        if (extent->low <= extent->high) absent_less_present += given ? -1 : 1;
    }
    double ratio = present > 0 ? all / present : 1;
    return (Gaps){squared ? sqrt(ratio) : ratio, absent_less_present > 0};
}

static Status find_neighbors(const Scorer *scorer, Searcher *searcher, uint32_t slot, double enough) {
    if (scorer->graph && slot != NO_SLOT) return graph_recall_row(scorer->graph, searcher, slot);
    Request request = scorer->request;
    request.skip = slot;
    request.enough = enough;
    return search_from_row(searcher, &request);
}

Status scorer_search(const Scorer *scorer, Searcher *searcher, uint32_t slot) {
    return find_neighbors(scorer, searcher, slot, 0);
}

/* After a search. The local outlier factor is filled in later. */
static Score score_by_distance(const Scorer *scorer, const Searcher *searcher, Gaps gaps) {
    const Nearest *nearest = &searcher->nearest;
    Score score = {NAN, NAN, searcher->candidates};
    if (!nearest->count || gaps.too_many) return score;
    score.score = score.distance = nearest->items[nearest->count - 1].distance * gaps.stretch;
    if (scorer->kind != OUTLIER_MEAN) return score;
    double sum = 0;
    for (size_t i = 0; i < nearest->count; i++) sum += nearest->items[i].distance;
    score.score = sum / (double)nearest->count * gaps.stretch;
    return score;
}

/* The local outlier factor */

static Status survey(const Scorer *scorer, Searcher *searcher, uint32_t slot, Score *score,
                     Neighborhood **found) {
    Gaps gaps = measure_gaps(&searcher->probe);
    TRY(find_neighbors(scorer, searcher, slot, 0));
    *score = score_by_distance(scorer, searcher, gaps);
    const Nearest *nearest = &searcher->nearest;
    Neighborhood *own = malloc(sizeof *own + nearest->count * sizeof *own->members);
    if (!own) return STATUS_NO_MEMORY;
    *own = (Neighborhood){.density = -1, .count = (uint32_t)nearest->count};
    for (uint32_t i = 0; i < own->count; i++) {
        own->k_distance = nearest->items[i].distance;
        own->members[i] = (struct Member){own->k_distance * gaps.stretch, nearest->items[i].slot};
    }
    Status status = own->count && own->k_distance == 0 && slot != NO_SLOT
                        ? search_past_duplicates(searcher, &own->k_distance)
                        : STATUS_OK;
    own->k_distance *= gaps.stretch;
    if (status) {
        free(own);
        return status;
    }
    *found = own;
    return STATUS_OK;
}

static Status survey_slot(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    (void)worker;
    Scorer *scorer = context;
    if (scorer->neighborhoods[slot]) return STATUS_OK;
    TRY(searcher_aim_at_slot(searcher, slot));
    return survey(scorer, searcher, slot, scorer->scores + slot, scorer->neighborhoods + slot);
}

static Status find_density(Scorer *scorer, Searcher *searcher, Neighborhood *own) {
    if (own->density >= 0) return STATUS_OK;
    double reach = 0;
    for (const struct Member *member = own->members; member < own->members + own->count; member++) {
        TRY(survey_slot(scorer, 0, searcher, member->slot));
        reach += GREATER(member->distance, scorer->neighborhoods[member->slot]->k_distance);
    }
    own->density = own->count ? 1 / (reach / own->count + least_reach) : 0;
    return STATUS_OK;
}

/* A neighbour with no values at all has no density, and is left out of the mean. */
static Status find_factor(Scorer *scorer, Searcher *searcher, Neighborhood *own, Score *score) {
    if (isnan(score->distance)) return STATUS_OK;
    TRY(find_density(scorer, searcher, own));
    double densities = 0;
    double counted = 0;
    for (uint32_t i = 0; i < own->count; i++) {
        Neighborhood *other = scorer->neighborhoods[own->members[i].slot];
        TRY(find_density(scorer, searcher, other));
        densities += other->density;
        counted += other->count != 0;
    }
    score->score = counted > 0 ? densities / counted / own->density : NAN;
    return STATUS_OK;
}

static Status reserve_memory(Scorer *scorer) {
    const Model *model = scorer->job.model;
    size_t slots = (size_t)model->slot_count + 1;
    scorer->slot_count = model->slot_count;
    if (!scorer->scores) scorer->scores = calloc(slots, sizeof(Score));
    if (!scorer->scored) scorer->scored = slot_set_create(model);
    if (!scorer->neighborhoods) scorer->neighborhoods = calloc(slots, sizeof(Neighborhood *));
    return scorer->scores && scorer->scored && scorer->neighborhoods ? STATUS_OK : STATUS_NO_MEMORY;
}

static Status factor_of_slot(Scorer *scorer, Searcher *searcher, uint32_t slot) {
    TRY(survey_slot(scorer, 0, searcher, slot));
    return find_factor(scorer, searcher, scorer->neighborhoods[slot], scorer->scores + slot);
}

Status scorer_score(Scorer *scorer, Searcher *searcher, uint32_t slot, Score *score) {
    if (scorer->kind != OUTLIER_LOF) {
        TRY(find_neighbors(scorer, searcher, slot, 0));
        *score = score_by_distance(scorer, searcher, measure_gaps(&searcher->probe));
        return STATUS_OK;
    }
    TRY(reserve_memory(scorer));
    if (slot != NO_SLOT) {
        TRY(factor_of_slot(scorer, searcher, slot));
        *score = scorer->scores[slot];
        return STATUS_OK;
    }
    Neighborhood *own = NULL;
    TRY(survey(scorer, searcher, slot, score, &own));
    Status status = find_factor(scorer, searcher, own, score);
    free(own);
    return status;
}

/* Many rows */

typedef struct Ranking {
    Scorer *scorer;
    Nearest *leaders;  /* each worker's highest scores so far, as reciprocals; NULL if all rows are wanted */
    uint8_t *finished; /* by slot: bytes, since workers write neighbouring ones */
} Ranking;

/* A search ends early once k rows are so near that this row cannot be among the leaders. */
static Status score_slot(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    const Ranking *ranking = context;
    Scorer *scorer = ranking->scorer;
    Nearest *leaders = ranking->leaders ? ranking->leaders + worker : NULL;
    if (!slot_in(scorer->scored, slot)) {
        TRY(searcher_aim_at_slot(searcher, slot));
        Gaps gaps = measure_gaps(&searcher->probe);
        double enough = leaders ? (1 - 1e-9) / GREATER(leaders->worst, 1e-300) / gaps.stretch : 0;
        TRY(find_neighbors(scorer, searcher, slot, enough));
        if (searcher->nearest.worst < enough) return STATUS_OK;
        scorer->scores[slot] = score_by_distance(scorer, searcher, gaps);
    }
    ranking->finished[slot] = true;
    double reciprocal = 1 / scorer->scores[slot].score;
    if (!leaders || isnan(reciprocal)) return STATUS_OK;
    return nearest_offer(leaders, &reciprocal, &slot, 1, scorer->job.model->ids);
}

static Status score_by_distances(Scorer *scorer, const Filter *filter, uint32_t wanted) {
    uint32_t threads = scorer->job.threads;
    Nearest *leaders = calloc(threads, sizeof *leaders);
    Ranking ranking = {scorer, wanted ? leaders : NULL, calloc((size_t)scorer->slot_count + 1, 1)};
    Status status = STATUS_NO_MEMORY;
    if (leaders && ranking.finished) {
        for (uint32_t i = 0; i < threads; i++)
            nearest_start(leaders + i, scorer->job.kernel, wanted, INFINITY);
        status = job_each_row(&scorer->job, filter, score_slot, &ranking);
        for (uint32_t i = 0; i < threads; i++) nearest_free(leaders + i);
        for (uint32_t slot = 0; slot < scorer->slot_count; slot++)
            if (ranking.finished[slot]) slot_include(scorer->scored, slot);
    }
    free(leaders);
    free(ranking.finished);
    return status;
}

static Status score_by_factors(Scorer *scorer, Searcher *searcher, const Filter *filter, uint32_t chosen) {
    const Job *job = &scorer->job;
    /* A factor rests on up to k * k other rows' neighbours. If that may be most rows, all threads find them
     * all. */
    bool most = (uint64_t)chosen * scorer->request.k * 4 > job->model->row_count;
    TRY(job_each_row(job, most ? NULL : filter, survey_slot, scorer));
    for (uint32_t slot = 0; slot < scorer->slot_count; slot++) {
        if (!model_is_live(job->model, slot) || !filter_passes(filter, slot)) continue;
        TRY(factor_of_slot(scorer, searcher, slot));
        slot_include(scorer->scored, slot);
        if (slot % LEAF_ROWS == 0) TRY(job->source->poller.poll(&job->source->poller, 10));
    }
    return STATUS_OK;
}

/* Highest score first, NaN last, ties by id: a radix sort from the least significant part of that order. */
static void sort_scored(const Scorer *scorer, uint64_t *words, size_t count) {
    for (int part = 0; part < 4; part++) {
        for (size_t i = 0; i < count; i++) {
            uint32_t slot = word_index(words[i]);
            double score = scorer->scores[slot].score;
            uint64_t key = part < 2       ? (uint64_t)scorer->job.model->ids[slot] ^ (uint64_t)1 << 63
                           : isnan(score) ? UINT64_MAX
                                          : ~double_bits(score) - 1;
            words[i] = pack_word((uint32_t)(key >> (32 * (part % 2))), slot);
        }
        sort_by_key(words, words + count, count);
    }
}

Status scorer_rank(Scorer *scorer, Searcher *searcher, const Filter *filter, uint32_t wanted,
                   ScoredRow **rows, uint32_t *count, bool *complete) {
    const Model *model = scorer->job.model;
    uint32_t chosen = 0;
    for (uint32_t leaf = 0; leaf < model_leaf_count(model); leaf++)
        chosen += count_bits(model->live[leaf] & filter_rows(filter, leaf));
    if (wanted > chosen / 16 || scorer->graph) wanted = 0;
    TRY(reserve_memory(scorer));
    TRY(scorer->kind == OUTLIER_LOF ? score_by_factors(scorer, searcher, filter, chosen)
                                    : score_by_distances(scorer, filter, wanted));

    uint64_t *words = calloc(2 * (size_t)chosen + 1, sizeof *words);
    if (!words) return STATUS_NO_MEMORY;
    uint32_t found = 0;
    for (uint32_t leaf = 0; leaf < model_leaf_count(model); leaf++)
        for (uint64_t each = scorer->scored[leaf] & filter_rows(filter, leaf); each;)
            words[found++] = leaf * LEAF_ROWS + take_bit(&each);
    sort_scored(scorer, words, found);
    *complete = found == chosen;
    *count = *complete ? found : wanted;
    *rows = calloc((size_t)*count + 1, sizeof **rows);
    for (uint32_t i = 0; *rows && i < *count; i++) {
        uint32_t slot = word_index(words[i]);
        (*rows)[i] = (ScoredRow){scorer->scores[slot], model->ids[slot], slot};
    }
    free(words);
    return *rows ? STATUS_OK : STATUS_NO_MEMORY;
}
