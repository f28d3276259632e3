#include "analysis/listings/overview.h"

#include "analysis/engine/rank_pass.h"
#include "model/job_memory.h"

#include <math.h>

// Over the query's ranks, threads and paths.
static double sum_of_column(const struct query *query, uint32_t column) {
    AUTO(plan_free) struct plan plan;
    plan_start(&plan, query);
    struct column_spread spread = spread_of_column(query, &plan, column);
    column_spread_free(&spread);
    return spread.whole.sum;
}

struct counting {
    const struct table *table;
    uint32_t column;
    bool *cut; // by node
};

enum {
    ALL_SAMPLES,
    WHOLE_STACKS,
    COUNTS
};

static void count_on_rank(void *context, const struct query_rank *rank, double *counts) {
    const struct counting *counting = context;
    size_t width = counting->table->columns.count;
    counts[ALL_SAMPLES] = counts[WHOLE_STACKS] = 0;
    for (size_t i = 0; i < rank->series.count; i++) {
        const struct series *series = table_values(counting->table, rank->series.items[i]);
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            double count = series->values.items[cell * width + counting->column];
            counts[ALL_SAMPLES] += count;
            counts[WHOLE_STACKS] += counting->cut[series->nodes.items[cell]] ? 0 : count;
        }
    }
}

static void count_samples(const struct query *query, struct overview *overview) {
    const struct profile *profile = query->profile;
    const struct table *table = query->table;
    const struct metric *metric = &profile->metrics.items[query->metric];
    uint32_t column = table_find_column(table, query->metric, COLUMN_SAMPLES);
    if (column == NO_ID && metric->meaning == MEANING_SAMPLES && table->shape == SHAPE_TREE)
        column = table_find_column(table, query->metric, COLUMN_SELF);
    if (column == NO_ID)
        return;
    AUTO_FREE bool *cut = allocate(table->nodes.count, sizeof *cut);
    for (size_t i = 1; i < table->nodes.count; i++)
        cut[i] = cut[table->nodes.items[i].parent] ||
                 function_of(profile, table->nodes.items[i].frame)->kind == KIND_LOSS;
    AUTO_FREE struct spread *counts =
        rank_pass_spreads(&(struct rank_pass){.query = query,
                                              .name = "samples",
                                              .parts = {{&column, sizeof column}},
                                              .width = COUNTS,
                                              .read = count_on_rank,
                                              .context = &(struct counting){table, column, cut}});
    overview->samples = counts[ALL_SAMPLES].sum;
    if (overview->samples > 0 && (metric->flags & METRIC_STACKS_CHECKED))
        overview->whole_stacks = counts[WHOLE_STACKS].sum / overview->samples;
    // A cut stack may belong to the chosen paths without showing it, so the fraction is of all.
    if (query->filters_paths)
        overview->samples = sum_of_column(query, column);
}

static bool open_metric(struct query *query, const struct profile *profile,
                        struct selection *selection, const char *metric) {
    struct error ignored;
    selection->metric = metric;
    selection->statistic = STAT_DEFAULT;
    selection->grouping = BY_FUNCTION;
    return query_open(query, profile, selection, &ignored);
}

// The kernel's figure is of a whole rank, so that of a part comes from its samples.
static double sampled_cpu(const struct profile *profile, struct selection selection) {
    AUTO(query_close) struct query query = {0};
    if (!open_metric(&query, profile, &selection, "cpu") ||
        query_metric(&query)->unit != UNIT_SECONDS)
        return NAN;
    return sum_of_column(&query, query_column(&query, query.metric));
}

struct overview overview_of(const struct profile *profile, const struct selection *selection) {
    struct overview overview = {.splits_ranks = selection_splits_ranks(selection),
                                .wall = NAN,
                                .cpu = NAN,
                                .peak_memory = NAN,
                                .job_peak_memory = job_memory_of(profile).peak,
                                .samples = NAN,
                                .whole_stacks = NAN};
    for (size_t i = 0; i < profile->ranks.count; i++) {
        const struct rank *rank = &profile->ranks.items[i];
        if (!number_list_admits(&selection->ranks, rank->number))
            continue;
        overview.first_rank = overview.first_rank ?: rank;
        overview.cpu = overview.ranks++ ? overview.cpu + rank->cpu : rank->cpu;
        overview.wall = fmax(overview.wall, rank->wall);
        overview.peak_memory = fmax(overview.peak_memory, rank->peak_memory);
    }
    overview.partial = overview.splits_ranks || overview.ranks < profile->ranks.count;
    if (overview.splits_ranks)
        overview.cpu = sampled_cpu(profile, *selection);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        overview.threads +=
            number_list_admits(&selection->ranks, profile->ranks.items[thread->rank].number) &&
            number_list_admits(&selection->threads, thread->number);
    }
    for (size_t i = 0; i < profile->metrics.count && isnan(overview.samples); i++) {
        struct selection of_metric = *selection;
        struct query query;
        if (open_metric(&query, profile, &of_metric,
                        text_of(profile, profile->metrics.items[i].name))) {
            count_samples(&query, &overview);
            query_close(&query);
        }
    }
    return overview;
}
