#include "analysis/parallel/rank_times.h"

#include "analysis/engine/abilities.h"
#include "analysis/engine/activities.h"
#include "analysis/engine/listing.h"
#include "analysis/engine/rank_pass.h"
#include "analysis/engine/reader_pass.h"
#include "analysis/memory/heap_peaks.h"
#include "analysis/parallel/budget.h"
#include "model/states.h"

#include <math.h>
#include <string.h>

static double known(double value) {
    return isnan(value) ? 0 : value;
}

static struct rank_time time_of(const struct profile *profile, const struct rank *rank) {
    double aside = known(rank->startup) + known(rank->shutdown) + known(rank->paused);
    return (struct rank_time){.rank = rank->number,
                              .host = rank->host ? text_of(profile, rank->host) : NULL,
                              .wall = rank->wall > aside ? rank->wall - aside : rank->wall * 0,
                              .threads = NAN,
                              .thread_efficiency = NAN,
                              .cpu = rank->cpu,
                              .startup = rank->startup,
                              .shutdown = rank->shutdown,
                              .peak_memory = rank->peak_memory,
                              .heap_peak = NAN};
}

struct timed_paths {
    const struct query *query;
    const uint8_t *activities;
};

// The main thread speaks for its rank, since another may only listen for messages. If it leaves MPI
// to others, the one with the most does.
static void read_timed_mpi(void *context, const struct query_rank *rank, double *seconds) {
    const struct query *query = ((const struct timed_paths *)context)->query;
    const uint8_t *activities = ((const struct timed_paths *)context)->activities;
    const struct table *table = query->table;
    uint32_t column = query_column(query, query->metric);
    double longest = 0, of_main = 0;
    for (size_t i = 0; i < rank->series.count; i++) {
        const struct series *series = table_values(table, rank->series.items[i]);
        double sum = 0;
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            uint32_t node = series->nodes.items[cell];
            if (activities[node] == ACTIVITY_MPI &&
                activities[table->nodes.items[node].parent] == ACTIVITY_WORK)
                sum += series->values.items[cell * table->columns.count + column];
        }
        if (sum > 0 && query->profile->threads.items[series->thread].number == 0)
            of_main = sum;
        longest = fmax(longest, sum);
    }
    *seconds =
        (of_main > 0 ? of_main : longest) * query->profile->metrics.items[query->metric].scale;
}

static void split_by_timers(struct rank_times *times, const struct query *query,
                            const uint8_t *activities) {
    AUTO_FREE double *mpi = rank_pass_each_rank(
        &(struct rank_pass){.query = query,
                            .name = "timed MPI",
                            .parts = {{activities, query->table->nodes.count}},
                            .width = 1,
                            .read = read_timed_mpi,
                            .context = &(struct timed_paths){query, activities}});
    for (size_t i = 0; i < query->ranks.count; i++) {
        struct rank_time time = time_of(query->profile, query->ranks.items[i].rank);
        time.mpi = fmin(mpi[i], time.wall);
        time.useful = time.wall - time.mpi;
        VECTOR_PUSH(times->ranks, time);
    }
}

static void split_by_paths(struct rank_times *times, const struct query *query,
                           const uint8_t *activities) {
    AUTO(plan_free) struct plan plan;
    AUTO(rank_reader_close) struct rank_reader reader;
    uint32_t column = query_column(query, query->metric);
    bool any_mpi = false, of_calls = query->table->columns.items[column].role == COLUMN_CALLS;
    plan_start(&plan, query);
    plan.row_count = ACTIVITY_SETUP + 1;
    for (size_t i = 0; i < query->table->nodes.count; i++) {
        plan.self_row[i] = activities[i];
        if (of_calls && i != ROOT_NODE && query->reach[i] != REACH_DROPPED)
            plan.calls_row[i] = activities[i];
        any_mpi |= activities[i] == ACTIVITY_MPI;
    }
    rank_reader_open(&reader, query, &plan, column);
    AUTO_FREE double *selves = reader_pass_each_rank(&reader);
    bool wall_serves = !any_mpi && !query->filters_paths && !query->selection->metric &&
                       times->unit == UNIT_SECONDS;
    for (size_t i = 0; i < query->ranks.count; i++) {
        const struct query_rank *rank = &query->ranks.items[i];
        struct rank_time time = time_of(query->profile, rank->rank);
        const double *self = selves + i * (plan.row_count + 1);
        time.mpi = self[ACTIVITY_MPI];
        if (times->not_time) // only times have start-up and shutdown shown apart
            time.mpi += self[ACTIVITY_SETUP];
        // With one rank nobody waits; among several, time off the CPU may be just that.
        if (wall_serves && !isnan(time.wall) && (query->ranks.count == 1 || query->timed)) {
            time.useful = time.wall;
        } else {
            time.useful = self[ACTIVITY_WORK];
            time.wall = time.useful + time.mpi;
            times->sampled = !query->timed;
        }
        VECTOR_PUSH(times->ranks, time);
    }
}

#define NO_WORK                                                                                    \
    (IN_MPI | FOR_THREADS | ACTIVITY_BIT(ACTIVITY_POLLING) | ACTIVITY_BIT(ACTIVITY_LOCK) |         \
     ACTIVITY_BIT(ACTIVITY_UNKNOWN))

// The mean thread's work, over the time for which the lead thread is outside MPI.
static double thread_efficiency(const struct budget *budget, const struct lead_thread *lead) {
    double work = 0, outside = 0;
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        work += ACTIVITY_BIT(activity) & NO_WORK ? 0 : budget->activities[activity];
    for (enum budget_part part = 0; part < PART_COUNT; part++)
        outside += part == PART_OTHER ? 0 : lead->parts[part];
    return budget->threads > 1 && work < outside ? work / outside : 1;
}

// Of the `outside` seconds between counted calls. Waits with no path are shared out as the others.
static double polling_within(const struct lead_thread *lead, double outside) {
    double placed = lead->polling - lead->unplaced;
    for (enum budget_part part = 0; part < PART_COUNT; part++)
        placed += lead->parts[part];
    return fmax(lead->polling, lead->polling > 0 ? outside * lead->polling / placed : 0);
}

// Counted calls miss the time between polls. Samples of CPU time miss all that is off the CPU.
static void add_states(struct rank_times *times, const struct profile *profile,
                       const struct selection *selection, bool by_timers) {
    struct selection of_wall;
    struct error error;
    AUTO(query_close) struct query query;
    AUTO(budgets_free) struct budgets budgets = {0};
    if (!query_open_wall(&query, profile, selection, &of_wall, &error) ||
        query.ranks.count != times->ranks.count || !budgets_of(&budgets, profile, selection))
        return;
    AUTO_FREE struct lead_thread *leads = lead_threads_of(&query);
    bool meets = by_timers;
    for (size_t i = 0; i < times->ranks.count; i++)
        meets |= leads[i].in_calls > 0;
    // Where no MPI is seen, time off the CPU may be waiting for other ranks.
    if (!meets && times->ranks.count > 1)
        return;
    for (size_t i = 0; i < times->ranks.count; i++) {
        struct rank_time *time = &times->ranks.items[i];
        const struct budget *budget = &budgets.ranks.items[i].budget;
        if (meets && !by_timers) {
            time->wall = leads[i].polling + (time->mpi = leads[i].in_calls);
            for (enum budget_part part = 0; part < PART_COUNT; part++)
                time->wall += leads[i].parts[part];
        }
        time->mpi = fmin(time->mpi + polling_within(&leads[i], time->wall - time->mpi), time->wall);
        time->useful = time->wall - time->mpi;
        time->threads = budget->threads;
        time->thread_efficiency = thread_efficiency(budget, &leads[i]);
    }
    times->leads = leads;
    leads = NULL;
}

void rank_times_add_heaps(struct rank_times *times, const struct profile *profile,
                          const struct selection *selection) {
    struct selection whole_ranks = {.ranks = selection->ranks};
    size_t count;
    AUTO_FREE struct rank_peak *peaks = heap_peaks_by_rank(profile, &whole_ranks, &count);
    // The times of an event lack the ranks that did not count it.
    for (size_t i = 0, at = 0; i < count && at < times->ranks.count; i++)
        if (peaks[i].rank == times->ranks.items[at].rank)
            times->ranks.items[at++].heap_peak = peaks[i].bytes;
}

bool rank_times_of(struct rank_times *times, const struct profile *profile,
                   struct selection selection, struct listing *texts, struct error *error) {
    // Timers do not know the functions that a filter may name.
    uint32_t metric = selection.metric ? profile_find_metric(profile, selection.metric) : NO_ID;
    bool of_wall = metric != NO_ID && profile->metrics.items[metric].meaning == MEANING_WALL_TIME &&
                   profile_has_states(profile);
    bool whole = !selection.under.count && !selection.excluded.count &&
                 (!selection.metric || of_wall || !strcmp(selection.metric, METRIC_TIME));
    bool by_timers = whole && has_mpi_calls(profile) && !profile_fact(profile, FACT_DELAY);
    if (by_timers)
        selection.metric = METRIC_TIME;
    AUTO(query_close) struct query query;
    if (!query_open(&query, profile, &selection, error))
        return false;
    bool has_self = table_find_column(query.table, query.metric, COLUMN_SELF) != NO_ID;
    if (!need_each_rank(&query, error) ||
        (query.table->shape == SHAPE_FLAT && !has_self &&
         !fail(error, "this file's events overlap, and it does not tell work from waiting. "
                      "`nestprof top` shows their spread over ranks"))) {
        return false;
    }
    *times = (struct rank_times){.unit = query_metric(&query)->unit,
                                 .unit_name = text_of(profile, query_metric(&query)->unit_name)};
    if (!metric_tracks_time(query_metric(&query)))
        times->not_time = text_of(profile, query_metric(&query)->name);
    listing_add_warnings(texts, profile, is_of_heap(query_metric(&query)->meaning));
    for (size_t i = 0; i < query.warnings.count; i++)
        VECTOR_PUSH(texts->warnings, listing_copy(texts, query.warnings.items[i]));
    times->sums_peaks = ranks_sum_peaks(&query);
    VECTOR_RESERVE(times->ranks, query.ranks.count);
    AUTO_FREE uint8_t *activities = activities_of(&query, IN_MPI);
    (by_timers ? split_by_timers : split_by_paths)(times, &query, activities);
    if (whole && times->unit == UNIT_SECONDS)
        add_states(times, profile, &selection, by_timers);
    if (selection.threads.ranges.count && by_timers)
        VECTOR_PUSH(texts->warnings,
                    "With --thread, useful time is the rank's wall time less those threads' time "
                    "in MPI, so it includes their idling. `nestprof threads` tells that apart.");
    return true;
}

void rank_times_free(struct rank_times *times) {
    VECTOR_FREE(times->ranks);
    free(times->leads);
}
