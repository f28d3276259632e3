#include "analysis/listings/top.h"

#include "analysis/engine/arrange.h"
#include "analysis/engine/groups.h"
#include "analysis/engine/main_lines.h"
#include "analysis/engine/measure.h"
#include "analysis/engine/mix.h"
#include "analysis/engine/waiting_rows.h"
#include "analysis/listings/activity_rows.h"
#include "analysis/listings/globals.h"
#include "analysis/listings/processes.h"
#include "analysis/listings/threads.h"
#include "base/quantity.h"

#include <math.h>
#include <string.h>

static int by_falling_self(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    int order = compare_falling(a->self, b->self);
    order = order ? order : compare_falling(a->total, b->total);
    order = order ? order : strcmp(a->label.name, b->label.name);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static void rank_rows(struct listing *listing) {
    struct row *rows = listing->rows.items;
    for (uint32_t i = 0; i < listing->rows.count; i++)
        rows[i].position = i;
    if (listing->rows.count)
        qsort(rows, listing->rows.count, sizeof *rows, by_falling_self);
    double running = 0;
    for (uint32_t i = 0; i < listing->rows.count; i++) {
        rows[i].position = i + 1;
        running += rows[i].self;
        // Extremes do not add up, and timers that ran side by side could pass the whole.
        if (listing_adds_up(listing))
            rows[i].running =
                running > listing->total && listing->total > 0 ? listing->total : running;
    }
}

struct top_options {
    bool split_stages, marks_waiting, with_mix;
};

// The numbers are the file's own, but their shares would mislead without a word.
static void explain_odd_shares(const struct query *query, struct listing *listing) {
    bool negative = false, excessive = false;
    for (size_t i = 0; i < listing->rows.count; i++) {
        negative |= listing->rows.items[i].self < 0;
        excessive |= (float)listing->rows.items[i].total > (float)listing->total;
    }
    if (negative)
        VECTOR_PUSH(listing->warnings, "Some values are negative, so shares may exceed 100%.");
    else if (excessive && query->table->shape != SHAPE_TREE && !query->timed &&
             !query->filters_paths)
        VECTOR_PUSH(listing->warnings,
                    "The file's call costs exceed its total, so some totals are over 100% and "
                    "cannot be trusted. Self costs are not affected.");
}

static void list_groups(const struct query *query, struct top_options options,
                        struct listing *listing) {
    AUTO(groups_free) struct groups groups;
    AUTO(plan_free) struct plan plan;
    groups_assign(&groups, query, options.split_stages, listing);
    plan_by_steps(&plan, query, groups.of_node, groups.labels.count);
    // A helper keeps the total that it has in other views.
    for (size_t i = 0; groups.of_helper && i < query->table->nodes.count; i++)
        if (groups.of_helper[i] != NO_ID)
            plan.total_row[i] = groups.of_helper[i];
    plan_count_once(&plan, query);
    bool doubtful = false;
    // PETSc's flat log counts an event inside itself once, and this table should agree with it.
    if (query->timed && query->table->shape == SHAPE_TREE &&
        profile_fact(query->profile, LABEL_PREFIX "events"))
        memcpy(plan.calls_row, plan.total_row, query->table->nodes.count * sizeof *plan.calls_row);
    AUTO_FREE struct row *rows = measure_rows(query, &plan, listing);
    for (size_t i = 0; i < plan.row_count; i++)
        rows[i].label = i == plan.outside_row ? groups.outside : groups.labels.items[i];
    mark_main_lines(query, &plan, true, rows);
    if (options.with_mix)
        measure_mix(query, &plan, rows, listing);
    if (options.marks_waiting && metric_tracks_time(query_metric(query)))
        mark_waiting_rows(query, &plan, rows);
    VECTOR_RESERVE(listing->rows, listing->rows.count + plan.row_count);
    for (size_t i = 0; i < plan.row_count; i++) {
        // Where a timer's parent was inferred, the timer's own time is not.
        rows[i].inferred &= !query->timed;
        doubtful |= query->table->shape == SHAPE_GRAPH && isnan(rows[i].total) && rows[i].self > 0;
        if (!row_is_empty(&rows[i]))
            VECTOR_PUSH(listing->rows, rows[i]);
    }
    if (doubtful && query->selection->grouping == BY_FUNCTION)
        VECTOR_PUSH(listing->warnings, "Some functions call each other in a cycle. A call graph "
                                       "cannot give their totals, which are left blank.");
    explain_odd_shares(query, listing);
}

static void list_ranking(const struct query *query, struct top_options options,
                         struct listing *listing) {
    listing_start(listing, query);
    if (query->selection->grouping == BY_THREAD)
        list_threads(query, listing);
    else if (query->selection->grouping == BY_PROCESS)
        list_processes(query, listing);
    else if (query->selection->grouping == BY_RANK)
        list_ranks(query, listing);
    else if (query->selection->grouping == BY_ACTIVITY)
        list_activities(query, listing);
    else
        list_groups(query, options, listing);
    rank_rows(listing);
}

void list_top(const struct query *query, struct listing *listing) {
    list_ranking(query, (struct top_options){.split_stages = true}, listing);
}

void list_top_with_mix(const struct query *query, struct listing *listing) {
    list_ranking(query, (struct top_options){.split_stages = true, .with_mix = true}, listing);
}

void list_hot_spots(const struct query *query, struct listing *listing) {
    list_ranking(
        query, (struct top_options){.split_stages = true, .marks_waiting = true, .with_mix = true},
        listing);
}

void list_top_over_stages(const struct query *query, struct listing *listing) {
    listing_start(listing, query);
    if (query->selection->grouping == BY_ACTIVITY)
        list_activities(query, listing);
    else
        list_groups(query, (struct top_options){0}, listing);
    rank_rows(listing);
}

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
