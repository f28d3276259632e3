#include "analysis/listings/activity_rows.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/measure.h"

void list_activities(const struct query *query, struct listing *listing) {
    AUTO_FREE uint8_t *activities = activities_of(query, ALL_ACTIVITIES);
    AUTO(plan_free) struct plan plan;
    plan_start(&plan, query);
    // A node's activity is not that of its callees, so a row's total is no more than its self.
    uint32_t no_parents[PART_COUNT];
    for (size_t i = 0; i < PART_COUNT; i++)
        no_parents[i] = NO_ID;
    plan.row_count = PART_COUNT;
    plan.row_parent = no_parents;
    for (size_t i = 0; i < query->table->nodes.count; i++)
        plan.self_row[i] = budget_part(activities[i]);
    AUTO_FREE struct row *rows = measure_rows(query, &plan, listing);
    for (enum budget_part part = 0; part < PART_COUNT; part++) {
        rows[part].label = (struct label){.name = budget_part_name(part), .function = NO_ID};
        if (!row_is_empty(&rows[part]))
            VECTOR_PUSH(listing->rows, rows[part]);
    }
}
