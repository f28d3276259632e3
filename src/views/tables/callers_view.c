#include "views/tables/listing_cells.h"
#include "views/tables/listing_data.h"
#include "views/tables/listing_views.h"

static void add_blank_row(struct grid *grid) {
    for (size_t i = 0; i < grid->columns.count; i++)
        grid_add(grid, "", GRID_TEXT, "");
}

void view_callers(const struct output *output, const struct listing *listing) {
    static const char *const relations[] = {"", "called by", "calls"};
    if (!is_for_people(output)) {
        print_listing_data(output, listing, write_callers_row);
        return;
    }
    print_listing_title(output, listing);
    struct listing_table table = table_begin(output, listing);
    table.shown = columns_shown(listing, TABLE_TREE);
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        if (i && row->relation == RELATION_NONE)
            add_blank_row(&table.grid);
        add_figure_cells(&table, row);
        grid_add(&table.grid, "", GRID_TEXT, relations[row->relation])->tone = TONE_FAINT;
        struct grid_cell *name = add_name(&table, row);
        name->depth = row->depth;
        if (row->relation == RELATION_NONE)
            name->tone = TONE_STRONG;
        add_module(&table, row);
        grid_end_row(&table.grid);
    }
    table_print(&table);
    print_listing_footer(output, listing);
}
