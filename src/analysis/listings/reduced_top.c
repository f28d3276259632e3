#include "analysis/listings/reduced_top.h"

#include "analysis/listings/globals.h"
#include "analysis/listings/top.h"
#include "base/quantity.h"

#include <string.h>

static struct row stage_mean(struct listing *listing, const struct row *stage) {
    struct row row = row_unknown(stage->label);
    row.label.name = listing_text(listing, "%s [mean over ranks]", stage->label.name);
    row.total = stage->total;
    return row;
}

void add_stage_means(const struct query *query, struct listing *listing) {
    if (!query->reduced || query->table->shape != SHAPE_FLAT || listing->grouping != BY_TIMER ||
        listing_adds_up(listing))
        return;
    struct selection by_stage = *query->selection;
    struct query means = *query;
    by_stage.grouping = BY_STAGE;
    means.selection = &by_stage;
    means.statistic = STAT_MEAN;
    struct listing stages, events = *listing;
    list_top(&means, &stages);
    memset(&listing->rows, 0, sizeof listing->rows);
    for (size_t s = 0, e = 0; s < stages.rows.count || e < events.rows.count;) {
        bool event_is_next =
            s == stages.rows.count ||
            (e < events.rows.count && events.rows.items[e].total > stages.rows.items[s].total);
        struct row row =
            event_is_next ? events.rows.items[e++] : stage_mean(listing, &stages.rows.items[s++]);
        row.position = (uint32_t)listing->rows.count + 1;
        VECTOR_PUSH(listing->rows, row);
    }
    VECTOR_FREE(events.rows);
    listing_free(&stages);
}

void use_stated_total(const struct query *query, struct listing *listing) {
    if (!query->reduced || query->table->shape != SHAPE_TREE || listing->statistic != STAT_MEAN ||
        listing->meaning != MEANING_TIMER_TIME)
        return;
    struct global_figures globals = global_figures_of(query);
    const struct global_figure *time = global_figure_named(&globals, "time");
    if (time && time->max > listing->total) {
        const char *warning = listing_text(
            listing, "`total` is the time of the longest rank; the mean over ranks is %s seconds.",
            in_fixed(listing->total, 6).text);
        VECTOR_PUSH(listing->warnings, warning);
        listing->total = time->max;
    }
    VECTOR_FREE(globals.list);
}
