#include "analysis/overview.h"

#include <math.h>
#include <string.h>

static bool covers(const struct number_list *ranks, const struct rank *rank) {
    return !ranks->ranges.count || number_list_has(ranks, rank->number);
}

static void count_samples(const struct profile *profile, const struct number_list *ranks,
                          uint32_t metric, struct overview *overview) {
    const struct table *table = profile_table_of(profile, metric);
    uint32_t column = table ? table_find_column(table, metric, COLUMN_SAMPLES) : NO_ID;
    if (table && column == NO_ID &&
        !strcmp(text_of(profile, profile->metrics.items[metric].name), "samples") &&
        table->shape == SHAPE_TREE)
        column = table_find_column(table, metric, COLUMN_SELF);
    if (column == NO_ID)
        return;
    bool *cut = allocate(table->nodes.count, sizeof *cut);
    for (size_t i = 1; i < table->nodes.count; i++)
        cut[i] = cut[table->nodes.items[i].parent] ||
                 function_of(profile, table->nodes.items[i].frame)->kind == KIND_LOSS;
    double samples = 0, whole = 0;
    for (size_t i = 0; i < table->series.count; i++) {
        const struct series *series = &table->series.items[i];
        if (series->kind != SERIES_THREAD ||
            !covers(ranks, &profile->ranks.items[profile->threads.items[series->thread].rank]))
            continue;
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            double count = series->values.items[cell * table->columns.count + column];
            samples += count;
            whole += cut[series->nodes.items[cell]] ? 0 : count;
        }
    }
    free(cut);
    overview->samples = samples;
    if (samples > 0 && (profile->metrics.items[metric].flags & METRIC_STACKS_CHECKED))
        overview->whole_stacks = whole / samples;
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
    for (uint32_t metric = 0; metric < profile->metrics.count && isnan(overview.samples); metric++)
        count_samples(profile, ranks, metric, &overview);
    return overview;
}
