#include "analysis/overview.h"

#include "analysis/survey.h"

#include <math.h>
#include <string.h>

static bool covers(const struct number_list *ranks, const struct rank *rank) {
    return !ranks->ranges.count || number_list_has(ranks, rank->number);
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
    if (column == NO_ID && !strcmp(text_of(profile, metric->name), "samples") &&
        table->shape == SHAPE_TREE)
        column = table_find_column(table, query->metric, COLUMN_SELF);
    if (column == NO_ID)
        return;
    bool *cut = allocate(table->nodes.count, sizeof *cut);
    for (size_t i = 1; i < table->nodes.count; i++)
        cut[i] = cut[table->nodes.items[i].parent] ||
                 function_of(profile, table->nodes.items[i].frame)->kind == KIND_LOSS;
    struct spread *counts =
        survey_spreads(&(struct survey){.query = query,
                                        .name = "samples",
                                        .parts = {{&column, sizeof column}},
                                        .width = COUNTS,
                                        .read = count_on_rank,
                                        .context = &(struct counting){table, column, cut}});
    overview->samples = counts[ALL_SAMPLES].sum;
    if (overview->samples > 0 && (metric->flags & METRIC_STACKS_CHECKED))
        overview->whole_stacks = counts[WHOLE_STACKS].sum / overview->samples;
    free(counts);
    free(cut);
}

struct overview overview_of(const struct profile *profile, const struct number_list *ranks) {
    struct overview overview = {
        .wall = NAN, .cpu = NAN, .peak_memory = NAN, .samples = NAN, .whole_stacks = NAN};
    for (size_t i = 0; i < profile->ranks.count; i++) {
        const struct rank *rank = &profile->ranks.items[i];
        if (!covers(ranks, rank))
            continue;
        overview.cpu = overview.ranks++ ? overview.cpu + rank->cpu : rank->cpu;
        overview.wall = fmax(overview.wall, rank->wall);
        overview.peak_memory = fmax(overview.peak_memory, rank->peak_memory);
    }
    for (size_t i = 0; i < profile->threads.count; i++)
        overview.threads += covers(ranks, &profile->ranks.items[profile->threads.items[i].rank]);
    for (size_t i = 0; i < profile->metrics.count && isnan(overview.samples); i++) {
        struct selection selection = {.metric = text_of(profile, profile->metrics.items[i].name),
                                      .ranks = *ranks};
        struct query query;
        struct error ignored;
        if (query_open(&query, profile, &selection, &ignored)) {
            count_samples(&query, &overview);
            query_close(&query);
        }
    }
    return overview;
}
