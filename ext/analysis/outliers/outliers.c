#include "analysis/outliers/outliers.h"

#include "analysis/outliers/lof.h"
#include "base/sort.h"

/* Where more than one row in this many is wanted, the cutoff is too low to save much. */
enum { FEWEST_ROWS_A_LEADER = 16 };

/* Covers the rounding of a reciprocal and of a mean, so that a row which ties with a leader is scored. */
static const double cutoff_margin = 1 - 1e-9;
/* Keeps the cutoff finite when all the leaders' scores are infinite. */
static const double least_reciprocal = 1e-300;

Status scorer_score(Scorer *scorer, Searcher *searcher, uint32_t slot, Score *score) {
    if (scorer->kind != OUTLIER_LOF) {
        TRY(scorer_search(scorer, searcher, slot));
        *score = score_from_search(scorer, searcher, gap_effect(&searcher->probe));
        return STATUS_OK;
    }
    if (slot == NO_SLOT) return lof_of_record(scorer, searcher, score);
    TRY(lof_of_rows(scorer, searcher, (RowList){&slot, 1}));
    *score = score_table_at(&scorer->known, slot)->score;
    return STATUS_OK;
}

/*
 * The top rows by 'kth' or 'mean' are found with Bay and Schwabacher's cutoff. Neither score is above the
 * k-th distance, so a row is given up once any k rows are nearer to it than the least score among the
 * leaders.
 *
 * Each worker has leaders of its own. A Nearest keeps the least of what it is offered, and is therefore
 * offered the scores' reciprocals.
 */

static Status offer_to_leaders(Nearest *leaders, const Model *model, uint32_t slot, double score) {
    double reciprocal = 1 / score;
    return isnan(score) ? STATUS_OK : nearest_offer(leaders, &reciprocal, &slot, 1, model->ids);
}

/* 0 until there are enough leaders. */
static double cutoff_score(const Nearest *leaders) {
    return cutoff_margin / GREATER(leaders->worst, least_reciprocal);
}

typedef struct Ranking {
    Scorer *scorer;
    Nearest *leaders; /* by worker; NULL if all rows are wanted */
} Ranking;

static Status score_unless_cut_off(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    const Ranking *ranking = context;
    const Scorer *scorer = ranking->scorer;
    Nearest *leaders = ranking->leaders ? ranking->leaders + worker : NULL;
    ScoreEntry *entry = score_table_at(&scorer->known, slot);
    ASSERT(entry->used);
    if (!entry->scored) {
        TRY(searcher_aim_at_slot(searcher, slot));
        GapEffect gaps = gap_effect(&searcher->probe);
        double enough = leaders ? cutoff_score(leaders) / gaps.stretch : 0;
        TRY(scorer_search_until(scorer, searcher, slot, enough));
        if (searcher->nearest.worst < enough) return STATUS_OK;
        entry->score = score_from_search(scorer, searcher, gaps);
        entry->scored = true;
    }
    return leaders ? offer_to_leaders(leaders, scorer->job.model, slot, entry->score.score) : STATUS_OK;
}

static Status score_by_distances(Scorer *scorer, RowList rows, uint32_t wanted) {
    const Job *job = &scorer->job;
    TRY(score_table_add(&scorer->known, job->model, rows.slots, rows.count));
    bool cut_off = wanted && wanted <= rows.count / FEWEST_ROWS_A_LEADER && !scorer->graph;
    Ranking ranking = {scorer, cut_off ? calloc(job->threads, sizeof(Nearest)) : NULL};
    if (cut_off && !ranking.leaders) return STATUS_NO_MEMORY;
    for (uint32_t i = 0; cut_off && i < job->threads; i++)
        nearest_start(ranking.leaders + i, job->kernel, wanted, INFINITY);
    Status status = job_each_listed(job, rows, scorer->request.k, score_unless_cut_off, &ranking);
    for (uint32_t i = 0; cut_off && i < job->threads; i++) nearest_free(ranking.leaders + i);
    free(ranking.leaders);
    return status;
}

/* An integer that falls as a score rises, and is greatest for NaN. No score is negative. */
static uint64_t descending_key(double score) {
    return isnan(score) ? UINT64_MAX : ~double_bits(score) - 1;
}

/* Highest score first, NaN last, ties by id: stable sorts, from the least significant part of that order. */
static void sort_scored(const Scorer *scorer, uint64_t *words, size_t count) {
    model_sort_by_id(scorer->job.model, words, count);
    for (int shift = 0; shift <= 32; shift += 32) {
        for (size_t i = 0; i < count; i++) {
            uint32_t slot = word_index(words[i]);
            uint64_t key = descending_key(score_table_at(&scorer->known, slot)->score.score);
            words[i] = pack_word((uint32_t)(key >> shift), slot);
        }
        sort_by_key(words, words + count, count);
    }
}

static Status list_scored(const Scorer *scorer, RowList chosen, uint32_t wanted, ScoredRow **rows,
                          uint32_t *count, bool *complete) {
    uint64_t *words = calloc(2 * (size_t)chosen.count + 1, sizeof *words);
    if (!words) return STATUS_NO_MEMORY;
    uint32_t scored = 0;
    for (uint32_t i = 0; i < chosen.count; i++)
        if (score_table_at(&scorer->known, chosen.slots[i])->scored) words[scored++] = chosen.slots[i];
    sort_scored(scorer, words, scored);
    *complete = scored == chosen.count;
    *count = *complete ? scored : wanted;
    ASSERT(*count <= scored);
    *rows = calloc((size_t)*count + 1, sizeof **rows);
    for (uint32_t i = 0; *rows && i < *count; i++) {
        uint32_t slot = word_index(words[i]);
        (*rows)[i] =
            (ScoredRow){score_table_at(&scorer->known, slot)->score, scorer->job.model->ids[slot], slot};
    }
    free(words);
    return *rows ? STATUS_OK : STATUS_NO_MEMORY;
}

Status scorer_rank(Scorer *scorer, Searcher *searcher, const Filter *filter, uint32_t wanted,
                   ScoredRow **rows, uint32_t *count, bool *complete) {
    RowList chosen;
    TRY(job_list_rows(&scorer->job, filter, &chosen));
    Status status = scorer->kind == OUTLIER_LOF ? lof_of_rows(scorer, searcher, chosen)
                                                : score_by_distances(scorer, chosen, wanted);
    if (!status) status = list_scored(scorer, chosen, wanted, rows, count, complete);
    free(chosen.slots);
    return status;
}
