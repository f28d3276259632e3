#include "views/tables/listing_cells.h"
#include "views/tables/listing_data.h"
#include "views/tables/listing_views.h"

static void print_trunk(const struct output *output, const struct listing *listing, size_t trunk) {
    AUTO(buffer_free) struct buffer chain = {0};
    for (size_t i = 0; i < trunk; i++)
        buffer_printf(&chain, "%s%s", i ? " > " : "", listing->rows.items[i].label.name);
    print_paragraph(output, "Trunk: ", chain.data);
    fputc('\n', output->stream);
}

void view_tree(const struct output *output, const struct listing *listing, size_t trunk) {
    if (output->format == FORMAT_CSV) {
        print_tree_csv(output->stream, listing, write_tree_row);
        return;
    }
    if (output->format == FORMAT_JSON) {
        print_listing_data(output, listing, write_tree_row);
        return;
    }
    print_listing_title(output, listing);
    if (trunk)
        print_trunk(output, listing, trunk);
    struct listing_table table = table_begin(output, listing);
    table.shown = columns_shown(listing, TABLE_TREE);
    for (size_t i = trunk; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        add_figure_cells(&table, row);
        struct grid_cell *name = add_name(&table, row);
        name->depth = row->depth > trunk ? row->depth - trunk : 0;
        if (row->inlined)
            grid_note(name, "(inlined)");
        if (row->inferred)
            grid_note(name, "(inferred)");
        if (row->recursive)
            grid_note(name, "(recursive)");
        if (listing->rank_count > 1)
            note_python_place(name, listing, row);
        else if (table.has_python)
            add_module(&table, row);
        grid_end_row(&table.grid);
    }
    table_print(&table);
    print_listing_footer(output, listing);
}
