#include "vtab/reports/report_cache.h"

void report_release(SharedReport **held) {
    SharedReport *shared = *held;
    *held = NULL;
    if (!shared || --shared->holders) return;
    if (shared->report.contents) shared->kind->free_contents(shared->report.contents);
    free(shared->report.contents);
    free(shared->report.groups);
    free(shared);
}

void report_cache_clear(ReportCache *cache) {
    for (size_t i = 0; i < KEPT_REPORTS; i++) report_release(cache->kept + i);
}

static bool answers(const SharedReport *kept, const Index *index, ReportArguments arguments) {
    return kept && kept->index == index && kept->report.arguments.count == arguments.count &&
           kept->report.arguments.option == arguments.option;
}

/* Where the report for these arguments is kept, or else will be. */
static SharedReport **place_for(ReportCache *cache, const Index *index, ReportArguments arguments) {
    SharedReport **place = cache->kept + KEPT_REPORTS - 1;
    for (size_t i = KEPT_REPORTS; i--;) {
        if (answers(cache->kept[i], index, arguments)) return cache->kept + i;
        if (!cache->kept[i]) place = cache->kept + i;
    }
    return place;
}

/* Replaces the report at `place`, which is `current` if it differs only in the row that it is about. */
static Status make_report(SharedReport **place, bool current, const ReportKind *kind, Index *index,
                          Report wanted) {
    if (!current) report_release(place);
    SharedReport *made = malloc(sizeof *made);
    if (!made) return SQLITE_NOMEM;
    *made = (SharedReport){wanted, kind, 1, index, index_revision(index)};
    made->report.contents = calloc(1, kind->contents_size);
    Status status = made->report.contents
                        ? kind->fill(&made->report, index, *place ? &(*place)->report : NULL)
                        : SQLITE_NOMEM;
    report_release(place);
    if (status) report_release(&made);
    *place = made;
    return status;
}

Status report_obtain(ReportCache *cache, const ReportKind *kind, Index *index, ReportArguments arguments,
                     const int64_t *id, SharedReport **obtained) {
    bool one_row = id && kind->can_do_one_row;
    SharedReport **place = place_for(cache, index, arguments);
    bool asked_before = answers(*place, index, arguments);
    TRY(kind->describes_source
            ? index_sync_despite_bad_values(index, DEMAND_FEW_ROWS)
            : index_sync(index, one_row || asked_before ? DEMAND_ALL_VALUES : DEMAND_ALL_SEARCHES));
    Report wanted = {.arguments = arguments, .only = NO_SLOT};
    if (one_row) TRY(model_find(index->model, *id, &wanted.only));
    if (one_row && wanted.only == NO_SLOT) return SQLITE_OK;
    bool current = asked_before && revisions_equal((*place)->revision, index_revision(index));
    if (!current || ((*place)->report.only != NO_SLOT && (*place)->report.only != wanted.only))
        TRY(make_report(place, current, kind, index, wanted));
    (*place)->holders++;
    *obtained = *place;
    return SQLITE_OK;
}
