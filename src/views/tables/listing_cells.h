// The parts that the tables of all listings share.
#ifndef NESTPROF_VIEWS_TABLES_LISTING_CELLS_H
#define NESTPROF_VIEWS_TABLES_LISTING_CELLS_H

#include "views/layout/grid.h"
#include "views/tables/shown_columns.h"

// A grid for one listing. Start it with table_begin.
struct listing_table {
    struct grid grid;
    const struct listing *listing;
    const struct output *output;
    shown_columns shown; // none after table_begin
    bool has_self, has_modules, has_stages, has_python;
    bool *ambiguous; // by row: another function in the listing has the same name
};

struct listing_table table_begin(const struct output *output, const struct listing *listing);
void table_print(struct listing_table *table); // and frees it

void add_value(struct listing_table *table, const char *title, enum grid_style style, double value);
void add_share(struct listing_table *table, const char *title, enum grid_style style, double value);
void add_figure_cell(struct listing_table *table, const struct shown_column *shown,
                     const struct row *row);
void add_figure_cells(struct listing_table *table, const struct row *row);
// If the listing has any. That of a Python function is its file and line.
void add_module(struct listing_table *table, const struct row *row);
// The same as a note on a Python function's name, for a table without room for the column.
void note_python_place(struct grid_cell *name, const struct listing *listing,
                       const struct row *row);
struct grid_cell *add_name(struct listing_table *table, const struct row *row);

// "CPU time: 9.12 s in 2,281 samples", and what -n left out or that there is nothing.
void print_listing_title(const struct output *output, const struct listing *listing);
void print_listing_total(const struct output *output, const struct listing *listing); // no gap
void print_listing_footer(const struct output *output, const struct listing *listing);

#endif
