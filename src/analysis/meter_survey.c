#include "analysis/meter_survey.h"

#include "analysis/survey.h"

#include <string.h>

static void read_selves(void *context, const struct query_rank *rank, double *numbers) {
    struct meter *meter = context;
    size_t rows = meter->plan->row_count;
    meter_read(meter, rank->series.items, rank->series.count);
    memcpy(numbers, meter->self, rows * sizeof *numbers);
    numbers[rows] = meter->whole;
}

static void read_selves_and_totals(void *context, const struct query_rank *rank, double *numbers) {
    const struct meter *meter = context;
    size_t rows = meter->plan->row_count;
    read_selves(context, rank, numbers);
    memcpy(numbers + rows, meter->total, rows * sizeof *numbers);
    numbers[2 * rows] = meter->whole;
}

static struct survey survey_with(struct meter *meter, const char *name) {
    const struct plan *plan = meter->plan;
    size_t by_node = meter->query->table->nodes.count * sizeof(uint32_t);
    return (struct survey){.query = meter->query,
                           .name = name,
                           .parts = {{&meter->column, sizeof meter->column},
                                     {&meter->longest_thread, sizeof meter->longest_thread},
                                     {plan->self_row, by_node},
                                     {plan->total_row, by_node},
                                     {plan->calls_row, by_node},
                                     {&plan->outside_row, sizeof plan->outside_row},
                                     {plan->row_parent, plan->row_count * sizeof(uint32_t)},
                                     {plan->total_unknown, plan->row_count * sizeof(bool)}},
                           .context = meter};
}

double *meter_each_rank(struct meter *meter) {
    struct survey survey = survey_with(meter, "selves");
    survey.width = meter->plan->row_count + 1;
    survey.read = read_selves;
    return survey_each_rank(&survey);
}

struct spread *meter_spreads(struct meter *meter) {
    struct survey survey = survey_with(meter, "spreads");
    survey.width = 2 * meter->plan->row_count + 1;
    survey.read = read_selves_and_totals;
    return survey_spreads(&survey);
}
