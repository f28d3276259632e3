#include "formats/petsc/text_table.h"

#include "base/text.h"

#include <math.h>

#define MEGABYTE 1e6

static double rank_count(const struct text_table *table) {
    return (double)table->log.profile->ranks.count;
}

void text_table_put_extreme(struct text_table *table, uint32_t node, uint32_t column,
                            struct extreme extreme) {
    petsc_log_put(&table->log, node, column, rank_count(table) == 1 ? SERIES_MEAN : SERIES_MAX,
                  extreme.max);
    petsc_log_put(&table->log, node, column, SERIES_MIN,
                  extreme.ratio == 0 ? 0 * extreme.max : extreme.max / extreme.ratio);
}

static void put_sum(struct text_table *table, uint32_t node, uint32_t column, double sum) {
    petsc_log_put(&table->log, node, column, SERIES_MEAN, sum / rank_count(table));
}

// Rows may share a name, and their extremes do not add up, so later ones get a number. Older
// releases print no name for what rank 0 did not run.
static uint32_t own_node(struct text_table *table, uint32_t parent, enum function_kind kind,
                         char *name) {
    AUTO_FREE char *base = copy_text(*skip_blanks(name) ? trim(name) : "[unnamed]");
    uint32_t first = petsc_log_node(&table->log, parent, kind, base), node = first;
    for (;;) {
        while (table->uses.count <= node)
            VECTOR_PUSH(table->uses, 0);
        if (!table->uses.items[node])
            break;
        AUTO_FREE char *numbered = format_text("%s #%u", base, ++table->uses.items[first]);
        node = petsc_log_node(&table->log, parent, kind, numbered);
    }
    table->uses.items[node] = 1;
    return node;
}

void text_table_add_stage(struct text_table *table, char *name, const struct stage_row *row) {
    uint32_t node = own_node(table, ROOT_NODE, KIND_STAGE, name);
    id_map_intern(&table->stage_of_number, (uint32_t)row->number, (uint32_t)table->stages.count);
    VECTOR_PUSH(table->stages, (struct listed_stage){node, *row});
    petsc_log_put(&table->log, node, FIGURE_TIME, SERIES_MEAN, row->time);
    put_sum(table, node, FIGURE_FLOPS, row->flops);
    put_sum(table, node, FIGURE_MESSAGES, row->messages);
    petsc_log_put(&table->log, node, FIGURE_REDUCTIONS, SERIES_MEAN, row->reductions);
}

uint32_t text_table_stage(struct text_table *table, uint64_t number, char *name) {
    if (id_map_find(&table->stage_of_number, (uint32_t)number) == NO_ID)
        text_table_add_stage(table, name,
                             &(struct stage_row){number, NAN, NAN, NAN, NAN, NAN, NAN});
    return table->stages.items[id_map_find(&table->stage_of_number, (uint32_t)number)].node;
}

static void put_mean(struct text_table *table, uint32_t node, const char *metric, enum unit unit,
                     double mean) {
    if (!isnan(mean))
        petsc_log_put(&table->log, node, petsc_log_column(&table->log, metric, unit), SERIES_MEAN,
                      mean);
}

static void put_memory(struct text_table *table, uint32_t node, const double *memory) {
    static const char *const metrics[MEMORY_COLUMNS] = {"malloc-kept", "malloc-temporary",
                                                        "malloc-peak", "resident"};
    for (size_t i = 0; i < MEMORY_COLUMNS; i++)
        put_mean(table, node, metrics[i], UNIT_BYTES, memory[i] * MEGABYTE / rank_count(table));
}

static void put_gpu(struct text_table *table, uint32_t node, const struct event_row *row) {
    const double *gpu = row->gpu;
    put_mean(table, node, "gpu-mflops", UNIT_COUNT, gpu[GPU_RATE] / rank_count(table));
    put_mean(table, node, "to-gpu-copies", UNIT_COUNT, gpu[GPU_COPIES_TO]);
    put_mean(table, node, "to-gpu-bytes", UNIT_BYTES, gpu[GPU_VOLUME_TO] * MEGABYTE);
    put_mean(table, node, "from-gpu-copies", UNIT_COUNT, gpu[GPU_COPIES_FROM]);
    put_mean(table, node, "from-gpu-bytes", UNIT_BYTES, gpu[GPU_VOLUME_FROM] * MEGABYTE);
    // The share is that of all ranks together, which is each rank's only if it is none or all.
    double share = gpu[GPU_PERCENT] / 100;
    if (share == 0 || share == 1 || (!isnan(share) && rank_count(table) == 1))
        text_table_put_extreme(table, node, petsc_log_column(&table->log, "gpu-flops", UNIT_COUNT),
                               (struct extreme){share * row->flops.max, row->flops.ratio});
}

void text_table_add_event(struct text_table *table, uint32_t stage, char *name,
                          const struct event_row *row) {
    uint32_t node = own_node(table, stage, KIND_TIMER, name);
    text_table_put_extreme(table, node, FIGURE_CALLS, row->calls);
    text_table_put_extreme(table, node, FIGURE_TIME, row->time);
    if (!table->flops_are_rates)
        text_table_put_extreme(table, node, FIGURE_FLOPS, row->flops);
    put_sum(table, node, FIGURE_MESSAGES, row->messages);
    put_sum(table, node, FIGURE_BYTES, row->messages * row->message_length);
    petsc_log_put(&table->log, node, FIGURE_REDUCTIONS, SERIES_MEAN, row->reductions);
    put_memory(table, node, row->memory);
    put_gpu(table, node, row);
    table->untimed += isnan(row->time.max) != 0;
    table->uncounted += isnan(row->calls.max) != 0;
}

static double stage_bytes(const struct text_table *table, const struct stage_row *row,
                          bool over_run) {
    return row->message_length * (over_run ? table->messages : row->messages);
}

// How far this reading is from the stages' own percentages, past the rounding of what is printed.
static double misfit(const struct text_table *table, bool over_run) {
    double sum = 0;
    for (size_t i = 0; i < table->stages.count; i++) {
        const struct stage_row *row = &table->stages.items[i].row;
        double percent = 100 * stage_bytes(table, row, over_run) / table->bytes;
        sum += fmax(fabs(percent - row->volume_percent) - 0.05 - 1.5e-3 * percent, 0);
    }
    return sum;
}

// Older builds divide a stage's bytes by the messages of the whole run, and newer ones by its own.
// A development build names no release, so the percentages decide.
static void put_stage_bytes(struct text_table *table) {
    double of_run = misfit(table, true), of_stage = misfit(table, false);
    bool over_run = of_run == of_stage ? table->old_stage_titles : of_run < of_stage;
    for (size_t i = 0; i < table->stages.count; i++)
        put_sum(table, table->stages.items[i].node, FIGURE_BYTES,
                stage_bytes(table, &table->stages.items[i].row, over_run));
}

void text_table_finish(struct text_table *table) {
    put_stage_bytes(table);
    if (table->untimed)
        profile_warn(table->log.profile,
                     "PETSc gave no time for %zu event%s, since the run used a GPU. Run with "
                     "-log_view_gpu_time to get the times; --metric flops ranks them without.",
                     table->untimed, plural((double)table->untimed));
    if (table->uncounted)
        profile_warn(table->log.profile,
                     "The calls of %zu event%s are unknown: the count has overflowed, or cannot be "
                     "told from the ratio that it touches.",
                     table->uncounted, plural((double)table->uncounted));
    VECTOR_FREE(table->stages);
    VECTOR_FREE(table->uses);
    id_map_free(&table->stage_of_number);
}
