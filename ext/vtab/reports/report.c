#include "vtab/reports/report.h"

Status report_reserve_groups(Report *report, size_t count) {
    report->groups = calloc(count + 1, sizeof *report->groups);
    return report->groups ? SQLITE_OK : SQLITE_NOMEM;
}

void report_add_member(Report *report, int64_t id, size_t position) {
    if (!report->group_count || report->groups[report->group_count - 1].id != id)
        report->groups[report->group_count++] = (Group){id, 0, position};
    report->groups[report->group_count - 1].size++;
}

Status report_group_by_slot(Report *report, const Model *model, const uint32_t *sizes) {
    uint32_t *slots = NULL;
    TRY(report_reserve_groups(report, model->row_count));
    TRY(model_slots_by_id(model, &slots));
    for (uint32_t i = 0; i < model->row_count; i++)
        if (!sizes || sizes[slots[i]])
            report->groups[report->group_count++] =
                (Group){model->ids[slots[i]], sizes ? sizes[slots[i]] : 1, slots[i]};
    free(slots);
    return SQLITE_OK;
}
