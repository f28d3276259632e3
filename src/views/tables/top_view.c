#include "base/quantity.h"
#include "views/tables/listing_cells.h"
#include "views/tables/listing_data.h"
#include "views/tables/listing_views.h"

// Once rows are filtered or sorted, their place in the whole ranking is no longer plain.
static bool is_whole_ranking(const struct listing *listing) {
    for (size_t i = 0; i < listing->rows.count; i++)
        if (listing->rows.items[i].position != i + 1)
            return false;
    return true;
}

void view_top(const struct output *output, const struct listing *listing) {
    if (!is_for_people(output)) {
        print_listing_data(output, listing, write_top_row);
        return;
    }
    print_listing_title(output, listing);
    struct listing_table table = table_begin(output, listing);
    table.shown = columns_shown(listing, output->shows_mix ? TABLE_MIX : TABLE_TOP);
    bool numbered = !is_whole_ranking(listing);
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        if (numbered)
            grid_add(&table.grid, "#", GRID_MINOR_NUMBER, in_count(row->position).text)->tone =
                TONE_FAINT;
        add_figure_cells(&table, row);
        struct grid_cell *name = add_name(&table, row);
        if (row->inferred)
            grid_note(name, "(partly inferred)");
        if (table.has_stages)
            grid_add(&table.grid, "stage", GRID_TEXT, row->label.stage);
        add_module(&table, row);
        grid_end_row(&table.grid);
    }
    table_print(&table);
    print_listing_footer(output, listing);
}
