#include "views/tables/timers_table.h"

#include "analysis/engine/transfers.h"
#include "base/quantity.h"
#include "views/tables/listing_cells.h"

#include <math.h>

#define NOTABLE_SPREAD 1.02

struct timers_grid {
    struct listing_table table;
    bool in_seconds;
    int decimals;
    bool has_threads, has_flops, has_bytes, has_reductions, has_inferred;
    const struct row_counter *counters; // for their names
};

static void pass(struct timers_grid *timers, const struct listing *listing) {
    timers->in_seconds = listing->unit == UNIT_SECONDS;
    timers->decimals = listing->total >= 1000 ? 2 : listing->total >= 10 ? 4 : 6;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        timers->has_threads |= row->label.function != NO_ID && row->thread_sum > 1.001 * row->total;
        timers->has_flops |= timers->in_seconds && row->flops > 0;
        timers->has_bytes |= timers->in_seconds && transfer_rate(row, row->bytes) > 0;
        timers->has_reductions |= timers->in_seconds && transfer_rate(row, row->reductions) > 0;
        timers->has_inferred |= row->inferred;
        timers->counters = row->counters ? row->counters : timers->counters;
    }
}

static void add_text(struct timers_grid *timers, const char *title, enum grid_style style,
                     double value, struct quantity text) {
    grid_add(&timers->table.grid, title, style, isfinite(value) ? text.text : "");
}

static void add_time(struct timers_grid *timers, const char *title, enum grid_style style,
                     double value) {
    add_text(timers, title, style, value,
             timers->in_seconds ? in_fixed(value, timers->decimals)
                                : quantity(value, timers->table.listing->unit));
}

static void add_rate(struct timers_grid *timers, const char *title, double rate) {
    add_text(timers, title, GRID_MINOR_NUMBER, rate > 0 ? rate : NAN, in_count(rate));
}

static void add_figures(struct timers_grid *timers, const struct row *row,
                        const struct row *parent) {
    struct listing_table *table = &timers->table;
    double of_parent = row->total / (parent ? parent->total : table->listing->total);
    double per_call = row->calls / (parent ? parent->calls : 1);
    add_time(timers, timers->in_seconds ? "seconds" : table->listing->metric, GRID_NUMBER,
             row->total);
    add_share(table, table->listing->selection ? "% selected" : "% run", GRID_NUMBER, row->total);
    add_text(timers, "% parent", GRID_MINOR_NUMBER, of_parent, in_percent(of_parent));
    if (table->listing->sampled_metric)
        add_text(timers, table->listing->sampled_metric, GRID_NUMBER, row->sampled_total,
                 in_seconds(row->sampled_total));
    add_calls(table, row);
    if (table->has_calls)
        add_text(timers, "per parent", GRID_MINOR_NUMBER, per_call, in_count(per_call));
    add_spread(table, row->max > NOTABLE_SPREAD * row->min ? row : NULL);
    if (timers->has_threads)
        add_time(timers, "all threads", GRID_MINOR_NUMBER,
                 row->label.function == NO_ID ? NAN : row->thread_sum);
    if (timers->has_flops)
        add_rate(timers, "MFlop/s", row->flops * 1e-6 / row->total);
    if (timers->has_bytes)
        add_rate(timers, "MiB/s", transfer_rate(row, row->bytes / 0x1p20));
    if (timers->has_reductions)
        add_rate(timers, "reduct/s", transfer_rate(row, row->reductions));
    for (size_t i = 0; timers->counters && timers->counters[i].name; i++) {
        double amount = row->counters && row->counters[i].total != 0 ? row->counters[i].total : NAN;
        add_text(timers, timers->counters[i].name, GRID_MINOR_NUMBER, amount, in_count(amount));
    }
}

static void add_row(struct timers_grid *timers, const struct row *row, const struct row *parent) {
    add_figures(timers, row, parent);
    struct grid_cell *name = add_name(&timers->table, row);
    name->depth = row->depth;
    if (!isnan(row->sampled_total))
        name->tone = TONE_FAINT;
    if (row->inferred && row->label.kind != ROW_OTHER)
        grid_note(name, "(inferred)");
    if (row->label.kind == ROW_STAGE)
        grid_note(name, "(stage)");
    grid_end_row(&timers->table.grid);
}

static void add_remainder(struct timers_grid *timers, const char *name, double value,
                          const struct row *parent) {
    struct row row = row_unknown(label_of_remainder(name));
    row.total = value;
    add_figures(timers, &row, parent);
    struct grid_cell *cell = grid_add(&timers->table.grid, "timer", GRID_NAME, name);
    cell->depth = parent ? parent->depth + 1 : 0;
    cell->tone = TONE_FAINT;
    grid_end_row(&timers->table.grid);
}

// A timer whose rows are being printed.
struct level {
    const struct row *row;
    bool owes_self;
};

// Self follows a timer's children, and the functions that fill it follow self.
static void settle(struct timers_grid *timers, struct level *level) {
    if (!level->owes_self)
        return;
    level->owes_self = false;
    if (level->row->overlap > 0)
        add_remainder(timers, "(overlap)", -level->row->overlap, level->row);
    add_remainder(timers, "self", level->row->self, level->row);
}

static void add_rows(struct timers_grid *timers, const struct listing *listing) {
    struct level *levels = allocate(listing->rows.count, sizeof *levels);
    size_t open = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        while (open > row->depth)
            settle(timers, &levels[--open]);
        if (open && isnan(row->sampled_total))
            levels[open - 1].owes_self = true;
        else if (open)
            settle(timers, &levels[open - 1]);
        add_row(timers, row, open ? levels[open - 1].row : NULL);
        levels[open++] = (struct level){.row = row};
    }
    while (open)
        settle(timers, &levels[--open]);
    if (listing->overlap > 0)
        add_remainder(timers, "(overlap)", -listing->overlap, NULL);
    free(levels);
}

void print_timers_table(const struct output *output, const struct listing *listing) {
    struct timers_grid timers = {.table = table_begin(output, listing)};
    pass(&timers, listing);
    if (listing->rank_count > 1 || listing->selection)
        print_listing_title(output, listing);
    add_rows(&timers, listing);
    table_print(&timers.table);
    print_listing_footer(output, listing);
    if (timers.has_inferred || timers.has_threads) {
        print_gap(output);
        print_paragraph(output, "",
                        "A timer's time is that of its longest thread. An inferred timer ran on a "
                        "worker, and is shown under the timer that started the work.");
    }
}
