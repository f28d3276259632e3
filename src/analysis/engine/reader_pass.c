#include "analysis/engine/reader_pass.h"

#include "analysis/engine/rank_pass.h"

#include <string.h>

static void read_selves(void *context, const struct query_rank *rank, double *numbers) {
    struct rank_reader *reader = context;
    size_t rows = reader->plan->row_count;
    rank_reader_read(reader, rank->series.items, rank->series.count);
    memcpy(numbers, reader->self, rows * sizeof *numbers);
    numbers[rows] = reader->whole;
}

static void read_selves_and_totals(void *context, const struct query_rank *rank, double *numbers) {
    const struct rank_reader *reader = context;
    size_t rows = reader->plan->row_count;
    read_selves(context, rank, numbers);
    memcpy(numbers + rows, reader->total, rows * sizeof *numbers);
    numbers[2 * rows] = reader->whole;
}

static struct rank_pass pass_with(struct rank_reader *reader, const char *name) {
    const struct plan *plan = reader->plan;
    size_t by_node = reader->query->table->nodes.count * sizeof(uint32_t);
    return (struct rank_pass){.query = reader->query,
                              .name = name,
                              .parts = {{&reader->column, sizeof reader->column},
                                        {&reader->longest_thread, sizeof reader->longest_thread},
                                        {plan->self_row, by_node},
                                        {plan->total_row, by_node},
                                        {plan->calls_row, by_node},
                                        {&plan->outside_row, sizeof plan->outside_row},
                                        {plan->row_parent, plan->row_count * sizeof(uint32_t)},
                                        {plan->total_unknown, plan->row_count * sizeof(bool)}},
                              .context = reader};
}

double *reader_pass_each_rank(struct rank_reader *reader) {
    struct rank_pass pass = pass_with(reader, "selves");
    pass.width = reader->plan->row_count + 1;
    pass.read = read_selves;
    return rank_pass_each_rank(&pass);
}

static struct rank_pass pass_for_spreads(struct rank_reader *reader) {
    struct rank_pass pass = pass_with(reader, "spreads");
    pass.width = 2 * reader->plan->row_count + 1;
    pass.read = read_selves_and_totals;
    return pass;
}

struct spread *reader_pass_spreads(struct rank_reader *reader) {
    struct rank_pass pass = pass_for_spreads(reader);
    return rank_pass_spreads(&pass);
}

void reader_pass_prepare_spreads(const struct query *query, const struct plan *plan,
                                 const uint32_t *columns, size_t count) {
    if (count < 2 || !rank_passes_can_prepare(query, count * (2 * plan->row_count + 1)))
        return;
    AUTO_FREE struct rank_reader *readers = allocate(count, sizeof *readers);
    AUTO_FREE struct rank_pass *passes = allocate(count, sizeof *passes);
    for (size_t i = 0; i < count; i++) {
        rank_reader_open(&readers[i], query, plan, columns[i]);
        passes[i] = pass_for_spreads(&readers[i]);
    }
    rank_passes_prepare_spreads(passes, count);
    for (size_t i = 0; i < count; i++)
        rank_reader_close(&readers[i]);
}
