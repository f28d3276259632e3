#include "analysis/compare/critical_path.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/columns.h"
#include "analysis/engine/groups.h"
#include "analysis/engine/spread.h"
#include "analysis/listings/top.h"
#include "model/states.h"

#include <math.h>

#define BUSY_SHARE 0.1 // of the busiest thread's work

static double time_in_log(const struct row *row) {
    bool has_self = !isnan(row->self);
    if (isnan(row->max) || isnan(row->min) || (has_self && row->self < row->total / 2))
        return has_self ? row->self : row->total;
    // An event that all ranks spend long in, and that communicates, holds waiting too.
    bool waits = role_of_function(row->label.name).activity == ACTIVITY_MEETING ||
                 (!has_self && row_amount(row, MEANING_REDUCTIONS) > 0 && row->min > row->max / 2);
    double extreme = waits ? row->min : row->max;
    return has_self ? fmax(row->self + extreme - row->total, 0) : extreme;
}

static bool add_from_log(const struct query *query, struct alignment *alignment, size_t run) {
    AUTO(listing_free) struct listing top;
    bool add_up = true;
    list_top_over_stages(query, &top);
    for (size_t i = 0; i < top.rows.count; i++) {
        const struct row *row = &top.rows.items[i];
        uint32_t entry =
            alignment_entry(alignment, NO_ID, &row->label, query->selection->full_names);
        double time = time_in_log(row);
        alignment_values(alignment, entry)[run] += isnan(time) ? 0 : time;
        add_up &= !isnan(row->self);
    }
    return add_up;
}

// Returns the sum of this worker's own rows.
static double keep_longest(struct rank_reader *reader, const uint32_t *series, size_t count,
                           double *longest) {
    double sum = 0;
    rank_reader_read(reader, series, count);
    for (size_t row = 0; row < reader->plan->row_count; row++) {
        longest[row] = fmax(longest[row], reader->self[row]);
        sum += fmax(reader->self[row], 0);
    }
    return sum;
}

// Returns how much more the rows hold than the busiest worker works.
static double add_from_ranks(struct query *query, struct alignment *alignment, size_t run,
                             double useful) {
    AUTO(listing_free) struct listing texts = {0};
    AUTO(groups_free) struct groups groups;
    AUTO(plan_free) struct plan plan;
    AUTO(rank_reader_close) struct rank_reader reader;
    query_drop_activities(
        query,
        IN_MPI | ACTIVITY_BIT(ACTIVITY_POLLING) |
            (profile_has_states(query->profile) ? FOR_THREADS : ACTIVITY_BIT(ACTIVITY_YIELDING)));
    groups_assign(&groups, query, false, &texts);
    plan_by_steps(&plan, query, groups.of_node, groups.labels.count);
    rank_reader_open(&reader, query, &plan, query_column(query, query->metric));
    AUTO_FREE double *longest = allocate(plan.row_count, sizeof *longest);
    double busiest = 0, in_rows = 0;
    for (size_t r = 0; r < query->ranks.count; r++) {
        const struct query_rank *rank = &query->ranks.items[r];
        if (query->timed)
            busiest = fmax(busiest,
                           keep_longest(&reader, rank->series.items, rank->series.count, longest));
        for (size_t i = 0; !query->timed && i < rank->series.count; i++)
            busiest = fmax(busiest, keep_longest(&reader, &rank->series.items[i], 1, longest));
    }
    if (query->timed && busiest > useful && plan.outside_row < plan.row_count) {
        double start_up = fmin(busiest - useful, longest[plan.outside_row]);
        longest[plan.outside_row] -= start_up;
        busiest -= start_up;
    }
    for (size_t row = 0; row < plan.row_count; row++) {
        const struct label *label =
            row == plan.outside_row ? &groups.outside : &groups.labels.items[row];
        if (longest[row] <= 0 || role_of_library(label->module).activity == ACTIVITY_THREADS)
            continue;
        uint32_t entry = alignment_entry(alignment, NO_ID, label, query->selection->full_names);
        alignment_values(alignment, entry)[run] += longest[row];
        in_rows += longest[row];
    }
    return fmax(in_rows - busiest, 0);
}

struct critical_times add_critical_times(struct query *query, struct alignment *alignment,
                                         size_t run, double useful) {
    bool knows_mpi = !query->timed || has_mpi_calls(query->profile) || query->ranks.count == 1;
    if (query->reduced || query->table->shape != SHAPE_TREE || !knows_mpi)
        return (struct critical_times){.overlap = !add_from_log(query, alignment, run)};
    return (struct critical_times){.charged_waiting =
                                       add_from_ranks(query, alignment, run, useful)};
}

struct thread_work thread_work_of(const struct profile *profile) {
    struct thread_work work = {0};
    struct selection everything = {0};
    AUTO(query_close) struct query query;
    struct error error;
    if (!query_open(&query, profile, &everything, &error))
        return work;
    query_drop_activities(&query, ACTIVITY_BIT(ACTIVITY_YIELDING));
    AUTO_FREE uint8_t *activities = activities_of(&query, ACTIVITY_BIT(ACTIVITY_THREADS));
    const struct table *table = query.table;
    uint32_t column = table_find_column(table, query.metric, COLUMN_SELF);
    size_t count = column == NO_ID || query.reduced ? 0 : table->series.count;
    AUTO_FREE double *sums = allocate(count, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        const struct series *series = table_values(table, (uint32_t)i);
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            uint32_t node = series->nodes.items[cell];
            if (query.reach[node] == REACH_CHOSEN && activities[node] == ACTIVITY_WORK)
                sums[i] += series->values.items[cell * table->columns.count + column] *
                           profile->metrics.items[query.metric].scale;
        }
        work.most = fmax(work.most, sums[i]);
        work.sum += sums[i];
    }
    for (size_t i = 0; i < count; i++)
        work.busy += sums[i] > BUSY_SHARE * work.most;
    return work;
}
