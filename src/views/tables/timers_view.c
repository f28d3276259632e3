#include "views/tables/timers_view.h"

#include "views/tables/listing_data.h"
#include "views/tables/timers_header.h"
#include "views/tables/timers_table.h"

void write_global_figure(struct records *records, const void *item) {
    const struct global_figure *figure = item;
    record_text(records, "name", figure->name);
    record_text(records, "unit", unit_names[figure->unit]);
    record_number(records, "max", figure->max);
    record_number(records, "max_rank", figure->max_rank);
    record_number(records, "min", figure->min);
    record_number(records, "mean", figure->mean);
    record_number(records, "total", figure->total);
}

void view_timers(const struct output *output, const struct timer_table *table) {
    const struct listing *listing = &table->listing;
    if (is_for_people(output)) {
        print_timers_header(output, table);
        print_timers_table(output, listing);
    } else if (output->format == FORMAT_CSV) {
        print_tree_csv(output->stream, listing, write_timer_row);
    } else {
        struct json json = json_begin_document(output->stream);
        json_listing_header(&json, listing);
        json_records(&json, "globals", RECORDS_OF(table->globals.list, write_global_figure));
        json_records(&json, "rows", RECORDS_OF(listing->rows, write_timer_row));
        json_end_document(&json, listing->warnings.items, listing->warnings.count);
    }
}
