#include "views/tables/timers_table.h"

#include "base/quantity.h"
#include "views/tables/listing_cells.h"

#include <math.h>

#define NOTABLE_SPREAD 1.02

struct timers_grid {
    struct listing_table table;
    shown_columns shown;
    int decimals;
};

// Times have one number of decimals, so that they can be added up by eye.
static void add_figures(struct timers_grid *timers, struct row row) {
    if (!(row.max > NOTABLE_SPREAD * row.min))
        row.max = row.min = NAN;
    if (row.label.function == NO_ID)
        row.thread_sum = NAN;
    for (size_t i = 0; i < timers->shown.count; i++) {
        const struct shown_column *shown = &timers->shown.items[i];
        size_t offset = shown->column->offset;
        double value = row_number(timers->table.listing, &row, shown->column);
        if (timers->table.listing->unit == UNIT_SECONDS && isfinite(value) &&
            (offset == offsetof(struct row, total) || offset == offsetof(struct row, thread_sum)))
            grid_add(&timers->table.grid, shown->title,
                     shown->minor ? GRID_MINOR_NUMBER : GRID_NUMBER,
                     in_fixed(value, timers->decimals).text);
        else
            add_figure_cell(&timers->table, shown, &row);
    }
}

static void add_row(struct timers_grid *timers, const struct row *row) {
    add_figures(timers, *row);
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
    row_put_under(&row, parent);
    add_figures(timers, row);
    struct grid_cell *cell = grid_add(&timers->table.grid, "timer", GRID_NAME, name);
    cell->depth = row.depth;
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
    AUTO_FREE struct level *levels = allocate(listing->rows.count, sizeof *levels);
    size_t open = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        while (open > row->depth)
            settle(timers, &levels[--open]);
        if (open && isnan(row->sampled_total))
            levels[open - 1].owes_self = true;
        else if (open)
            settle(timers, &levels[open - 1]);
        add_row(timers, row);
        levels[open++] = (struct level){.row = row};
    }
    while (open)
        settle(timers, &levels[--open]);
    if (listing->overlap > 0)
        add_remainder(timers, "(overlap)", -listing->overlap, NULL);
}

void print_timers_table(const struct output *output, const struct listing *listing) {
    struct timers_grid timers = {.table = table_begin(output, listing),
                                 .shown = columns_shown(listing, TABLE_TIMERS),
                                 .decimals = listing->total >= 1000 ? 2
                                             : listing->total >= 10 ? 4
                                                                    : 6};
    bool threaded = false;
    for (size_t i = 0; i < listing->rows.count; i++)
        threaded |= listing->rows.items[i].inferred || row_ran_on_threads(&listing->rows.items[i]);
    if (listing->rank_count > 1 || listing->selection)
        print_listing_title(output, listing);
    add_rows(&timers, listing);
    VECTOR_FREE(timers.shown);
    table_print(&timers.table);
    print_listing_footer(output, listing);
    if (threaded) {
        print_gap(output);
        print_paragraph(output, "",
                        "A timer's time is that of its longest thread. An inferred timer ran on a "
                        "worker, and is shown under the timer that started the work.");
    }
}
