#include "analysis/outliers/lof.h"

/* scikit-learn's guard against dividing by a mean reachability distance of zero. */
static const double least_reach = 1e-10;
/* Among ordinary neighbours, few k-distances are more than this many times the median. */
static const double most_medians_in_reach = 2;

enum {
    EDGE_SIZE = sizeof(double) + sizeof(uint32_t),
    /* Neighbours share most of theirs, so a factor is taken to need only this many times k lists. */
    LIKELY_LISTS_A_NEIGHBOR = 4,
    /* Following an edge is a load from anywhere in memory, which is taken as this many multiplications. */
    EDGE_COST = 64
};

/* A row's k nearest, with distances scaled up for its gaps. */
typedef struct Neighborhood {
    double k_distance;
    double density; /* local reachability density; negative until known */
    uint32_t count;
    bool has_gaps;
    double distances[]; /* and then as many slots */
} Neighborhood;

static uint32_t *neighbor_slots(Neighborhood *own) {
    return (uint32_t *)(own->distances + own->count);
}

/* From the aimed probe. The caller frees `found`. */
static Status find_neighborhood(const Scorer *scorer, uint32_t worker, Searcher *searcher, uint32_t slot,
                                Score *score, Neighborhood **found) {
    GapEffect gaps = gap_effect(&searcher->probe);
    TRY(scorer_search(scorer, searcher, slot));
    *score = score_from_search(scorer, searcher, gaps);
    const Nearest *nearest = &searcher->nearest;
    uint32_t count = (uint32_t)nearest->count;
    Neighborhood *own = malloc(sizeof *own + (size_t)count * EDGE_SIZE);
    if (!own) return STATUS_NO_MEMORY;
    *own = (Neighborhood){.density = -1, .count = count, .has_gaps = gaps.stretch > 1};
    uint32_t *slots = neighbor_slots(own);
    for (uint32_t i = 0; i < count; i++) {
        own->distances[i] = nearest->items[i].distance * gaps.stretch;
        slots[i] = nearest->items[i].slot;
    }
    double k_distance = count ? nearest->items[count - 1].distance : 0;
    /* A new record is nobody's neighbour, so its k-distance is never read. */
    bool in_block = count && k_distance == 0 && slot != NO_SLOT;
    Status status =
        in_block ? block_k_distance(scorer->blocks + worker, searcher, count, &k_distance) : STATUS_OK;
    own->k_distance = k_distance * gaps.stretch;
    if (status)
        free(own);
    else
        *found = own;
    return status;
}

static Status keep_neighborhood(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    const Scorer *scorer = context;
    ScoreEntry *entry = score_table_at(&scorer->known, slot);
    ASSERT(entry->used);
    if (entry->neighborhood) return STATUS_OK;
    TRY(searcher_aim_at_slot(searcher, slot));
    return find_neighborhood(scorer, worker, searcher, slot, &entry->score, &entry->neighborhood);
}

/* This and all below run on the calling thread alone. */
static inline Status neighborhood_of(Scorer *scorer, Searcher *searcher, uint32_t slot,
                                     Neighborhood **found) {
    *found = scorer->known.count ? score_table_at(&scorer->known, slot)->neighborhood : NULL;
    if (*found) return STATUS_OK;
    TRY(score_table_add(&scorer->known, scorer->job.model, &slot, 1));
    TRY(keep_neighborhood(scorer, 0, searcher, slot));
    *found = score_table_at(&scorer->known, slot)->neighborhood;
    return STATUS_OK;
}

static int compare_distances(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/*
 * A row with gaps may have as a neighbour a spike in a column that it lacks. Unless bounded, the spike's
 * k-distance would make the row an outlier itself, and the spike seem ordinary beside such rows.
 */
static Status find_greatest_reach(Scorer *scorer, Searcher *searcher, Neighborhood *own, double *greatest) {
    double *k_distances = calloc(own->count, sizeof *k_distances);
    if (!k_distances) return STATUS_NO_MEMORY;
    Status status = STATUS_OK;
    for (uint32_t i = 0; i < own->count && !status; i++) {
        Neighborhood *other = NULL;
        status = neighborhood_of(scorer, searcher, neighbor_slots(own)[i], &other);
        if (!status) k_distances[i] = other->k_distance;
    }
    qsort(k_distances, own->count, sizeof *k_distances, compare_distances);
    *greatest = most_medians_in_reach * k_distances[(own->count - 1) / 2];
    free(k_distances);
    return status;
}

static Status find_density(Scorer *scorer, Searcher *searcher, Neighborhood *own) {
    const uint32_t *slots = neighbor_slots(own);
    double greatest = INFINITY;
    if (own->has_gaps && own->count) TRY(find_greatest_reach(scorer, searcher, own, &greatest));
    double reach = 0;
    for (uint32_t i = 0; i < own->count; i++) {
        Neighborhood *other = NULL;
        TRY(neighborhood_of(scorer, searcher, slots[i], &other));
        reach += GREATER(own->distances[i], LESSER(other->k_distance, greatest));
    }
    own->density = own->count ? 1 / (reach / own->count + least_reach) : 0;
    return STATUS_OK;
}

/* A new record's neighbour has no density if it is the table's only row. */
static Status find_factor(Scorer *scorer, Searcher *searcher, Neighborhood *own, Score *score) {
    if (isnan(score->distance)) return STATUS_OK;
    if (own->density < 0) TRY(find_density(scorer, searcher, own));
    const uint32_t *slots = neighbor_slots(own);
    double densities = 0;
    uint32_t counted = 0;
    for (uint32_t i = 0; i < own->count; i++) {
        Neighborhood *other = score_table_at(&scorer->known, slots[i])->neighborhood;
        if (other->density < 0) TRY(find_density(scorer, searcher, other));
        densities += other->density;
        counted += other->count != 0;
    }
    score->score = counted ? densities / counted / own->density : NAN;
    return STATUS_OK;
}

/* Refuses work whose lists might pass the budget, and drops earlier requests' if it needs their room. */
static Status make_room(Scorer *scorer, uint32_t rows_asked) {
    const Job *job = &scorer->job;
    uint64_t rows = job->model->searchable_count;
    uint32_t k = (uint32_t)LESSER(scorer->request.k, GREATER(rows, 1) - 1);
    uint64_t lists = LESSER(1 + k + (uint64_t)k * k, rows) * rows_asked;
    if (!job_affords_lists(job, LESSER(lists, rows), k, EDGE_SIZE)) return STATUS_TOO_LARGE;
    if (!job_affords_lists(job, LESSER(lists + scorer->known.count, rows), k, EDGE_SIZE))
        score_table_free(&scorer->known);
    if (!scorer->blocks) scorer->blocks = calloc(job->threads, sizeof *scorer->blocks);
    return scorer->blocks ? STATUS_OK : STATUS_NO_MEMORY;
}

Status lof_of_record(Scorer *scorer, Searcher *searcher, Score *score) {
    Neighborhood *own = NULL;
    TRY(make_room(scorer, 1));
    TRY(find_neighborhood(scorer, 0, searcher, NO_SLOT, score, &own));
    Status status = find_factor(scorer, searcher, own, score);
    free(own);
    return status;
}

static Status score_row(Scorer *scorer, Searcher *searcher, uint32_t slot) {
    Neighborhood *own = NULL;
    TRY(neighborhood_of(scorer, searcher, slot, &own));
    Score score = score_table_at(&scorer->known, slot)->score;
    TRY(find_factor(scorer, searcher, own, &score));
    /* The table may have grown meanwhile. */
    ScoreEntry *entry = score_table_at(&scorer->known, slot);
    entry->score = score;
    entry->scored = true;
    return STATUS_OK;
}

typedef struct FactorLoop {
    Scorer *scorer;
    Searcher *searcher;
    const uint32_t *slots;
} FactorLoop;

static Status score_rows(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const FactorLoop *loop = context;
    for (uint32_t i = begin; i < end; i++) TRY(score_row(loop->scorer, loop->searcher, loop->slots[i]));
    return STATUS_OK;
}

static Status keep_neighborhoods(Scorer *scorer, RowList rows) {
    TRY(score_table_add(&scorer->known, scorer->job.model, rows.slots, rows.count));
    return job_each_listed(&scorer->job, rows, scorer->request.k, keep_neighborhood, scorer);
}

/* All threads find the rows' own lists, or every list if most will be needed. The rest are found when met. */
static Status find_lists_ahead(Scorer *scorer, RowList rows) {
    const Job *job = &scorer->job;
    uint32_t row_count = job->model->row_count;
    if (rows.count == row_count ||
        (uint64_t)rows.count * scorer->request.k <= row_count / LIKELY_LISTS_A_NEIGHBOR)
        return keep_neighborhoods(scorer, rows);
    RowList all;
    TRY(job_list_rows(job, NULL, &all));
    Status status = keep_neighborhoods(scorer, all);
    free(all.slots);
    return status;
}

Status lof_of_rows(Scorer *scorer, Searcher *searcher, RowList rows) {
    TRY(make_room(scorer, rows.count));
    if (rows.count == 1) return score_row(scorer, searcher, rows.slots[0]);
    TRY(find_lists_ahead(scorer, rows));
    return parallel_for(job_solo(&scorer->job), rows.count,
                        grain_for((uint64_t)scorer->request.k * EDGE_COST), score_rows,
                        &(FactorLoop){scorer, searcher, rows.slots});
}
