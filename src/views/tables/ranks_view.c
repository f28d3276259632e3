#include "views/tables/ranks_view.h"

#include "analysis/parallel/distribution.h"
#include "base/quantity.h"
#include "base/text.h"
#include "views/layout/grid.h"
#include "views/tables/listing_data.h"

#include <math.h>
#include <string.h>

enum {
    BAR_WIDTH = 24
};

static void write_rank(struct records *records, const void *item) {
    const struct rank_time *time = item;
    record_number(records, "rank", time->rank);
    record_text(records, "host", time->host);
    record_number(records, "wall", time->wall);
    record_number(records, "cpu", time->cpu);
    record_number(records, "mpi", time->mpi);
    record_number(records, "useful", time->useful);
    record_number(records, "startup", time->startup);
    record_number(records, "shutdown", time->shutdown);
    record_number(records, "threads", time->threads);
    record_number(records, "thread_efficiency", time->thread_efficiency);
    record_number(records, "peak_memory", time->peak_memory);
    record_number(records, "heap_peak", time->heap_peak);
}

static void write_cause(struct records *records, const void *item) {
    const struct cause *cause = item;
    record_text(records, "name", cause->label.name);
    record_number(records, "rank", cause->rank);
    record_number(records, "excess", cause->excess);
    record_text(records, "kind", row_kind_names[cause->label.kind]);
    record_number(records, "total", cause->total);
    record_number(records, "mean", cause->mean);
    record_text(records, "activity",
                cause->part < PART_COUNT ? budget_part_name(cause->part) : NULL);
}

void json_balance(struct json *json, const struct balance *balance) {
    json_number(json, "load_balance", balance->load_balance);
    json_number(json, "communication_efficiency", balance->communication_efficiency);
    json_number(json, "thread_efficiency", balance->thread_efficiency);
    json_number(json, "parallel_efficiency", balance->parallel_efficiency);
    json_number(json, "late_rank", balance->late_rank);
    json_number(json, "recoverable", balance->recoverable);
    json_number(json, "lost_in_turns", balance->lost_in_turns);
    json_text(json, "unit", balance->times.unit_name);
    json_bool(json, "is_time", !balance->times.not_time);
    json_texts(json, "findings", balance->sentences.items, balance->sentences.count);
    json_records(json, "ranks", RECORDS_OF(balance->times.ranks, write_rank));
    json_records(json, "causes", RECORDS_OF(balance->causes.list, write_cause));
}

static size_t bar_length(double share) {
    return (size_t)lround(fmin(fmax(share, 0), 1) * BAR_WIDTH);
}

static void add_bar(struct grid *grid, const char *title, double solid, double whole) {
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '.', bar_length(whole));
    memset(bar, '#', bar_length(solid));
    grid_add(grid, title, GRID_MINOR_TEXT, bar);
}

static void add_rank(struct grid *grid, const struct balance *balance,
                     const struct rank_time *time) {
    enum unit unit = balance->times.unit;
    bool timed = !balance->times.not_time;
    enum tone tone = time->rank == balance->late_rank ? TONE_HOT : TONE_PLAIN;
    grid_add(grid, "rank", GRID_NUMBER, in_full(time->rank).text)->tone = tone;
    grid_add(grid, timed ? "useful" : "outside MPI", GRID_NUMBER, quantity(time->useful, unit).text)
        ->tone = tone;
    grid_add(grid, timed ? "MPI" : "in MPI", GRID_NUMBER, quantity(time->mpi, unit).text);
    if (balance->thread_efficiency < 1)
        grid_add(grid, "threads at work", GRID_MINOR_NUMBER,
                 in_percent(time->thread_efficiency).text);

    grid_add(grid, timed ? "wall" : "total", GRID_MINOR_NUMBER, quantity(time->wall, unit).text);
    grid_add(grid, "CPU", GRID_MINOR_NUMBER, in_seconds(time->cpu).text);
    grid_add(grid, "resident", GRID_MINOR_NUMBER, in_bytes(time->peak_memory).text);
    grid_add(grid, "heap", GRID_MINOR_NUMBER, in_bytes(time->heap_peak).text);
    add_bar(grid, timed ? "useful #, MPI ." : "outside #, MPI .", time->useful / balance->wall,
            time->wall / balance->wall);
    grid_add(grid, "host", GRID_MINOR_TEXT, time->host);
    grid_end_row(grid);
}

static void print_ranks(const struct output *output, const struct balance *balance,
                        const struct rank_time *ranks, size_t count) {
    struct grid grid = {.margin = 2};
    for (size_t i = 0; i < count; i++)
        add_rank(&grid, balance, &ranks[i]);
    grid_print(&grid, output);
}

static void print_distribution(const struct output *output, const struct balance *balance) {
    size_t count = balance->times.ranks.count, fullest = 1;
    size_t extremes = count / 2 < EXTREME_RANKS ? count / 2 : EXTREME_RANKS;
    struct distribution spread = distribution_of(&balance->times);
    enum unit unit = balance->times.unit;
    bool timed = !balance->times.not_time;
    AUTO_FREE char *heading = format_text(
        "%s of %s ranks: median %s, %zu %soutlier%s", timed ? "Useful time" : "Amount outside MPI",
        in_count((double)count).text, quantity(spread.median, unit).text, spread.outliers,
        timed ? "late " : "", plural((double)spread.outliers));
    print_heading(output, heading);
    for (size_t i = 0; i < DISTRIBUTION_BINS; i++)
        fullest = spread.bins[i].ranks > fullest ? spread.bins[i].ranks : fullest;
    struct grid grid = {.margin = 2};
    for (size_t i = 0; i < DISTRIBUTION_BINS; i++) {
        double ranks = (double)spread.bins[i].ranks;
        grid_add(&grid, "from", GRID_NUMBER, quantity(spread.bins[i].from, unit).text);
        grid_add(&grid, "to", GRID_NUMBER, quantity(spread.bins[i].to, unit).text);
        grid_add(&grid, "ranks", GRID_NUMBER, in_count(ranks).text);
        add_bar(&grid, "", ranks > 0 ? fmax(ranks / (double)fullest, 1.0 / BAR_WIDTH) : 0, 0);
        grid_end_row(&grid);
    }
    grid_print(&grid, output);
    print_heading(output, "Busiest ranks (-n 0 lists all)");
    print_ranks(output, balance, spread.by_useful, extremes);
    print_heading(output, "Idlest ranks");
    print_ranks(output, balance, spread.by_useful + count - extremes, extremes);
    free(spread.by_useful);
}

static void print_causes(const struct output *output, const struct balance *balance) {
    enum unit unit = balance->times.unit;
    struct grid grid = {.margin = 2};
    for (size_t i = 0; i < balance->causes.list.count; i++) {
        const struct cause *cause = &balance->causes.list.items[i];
        grid_add(&grid, "rank", GRID_NUMBER, in_full(cause->rank).text);
        grid_add(&grid, "excess", GRID_NUMBER, quantity(cause->excess, unit).text);
        grid_add(&grid, "without MPI", GRID_MINOR_NUMBER, quantity(cause->total, unit).text);
        grid_add(&grid, "mean", GRID_MINOR_NUMBER, quantity(cause->mean, unit).text);
        struct grid_cell *name = grid_add(&grid, "name", GRID_NAME, cause->label.name);
        if (cause->label.kind != ROW_FUNCTION)
            grid_note(name, "(timer)");
        else if (cause->part < PART_COUNT && cause->part != PART_COMPUTE)
            grid_note(name, "(%s)", budget_part_words(cause->part));
        grid_end_row(&grid);
    }
    if (grid.cells.count)
        print_heading(output, "Where a late rank works more than the mean");
    grid_print(&grid, output);
}

void view_ranks(const struct output *output, const struct balance *balance, size_t limit) {
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, RECORDS_OF(balance->times.ranks, write_rank));
    } else if (output->format == FORMAT_JSON) {
        struct json json = json_begin_document(output->stream);
        json_text(&json, "selection", balance->texts.selection);
        json_balance(&json, balance);
        json_end_document(&json, balance->texts.warnings.items, balance->texts.warnings.count);
    } else {
        print_selection(output, balance->texts.selection);
        for (size_t i = 0; i < balance->sentences.count; i++)
            print_paragraph(output, "", balance->sentences.items[i]);
        print_causes(output, balance);
        if (limit && balance->times.ranks.count > limit) {
            print_distribution(output, balance);
        } else {
            print_heading(output, "Ranks");
            print_ranks(output, balance, balance->times.ranks.items, balance->times.ranks.count);
        }
    }
}
