#include "views/tables/timers_view.h"

#include "base/quantity.h"
#include "base/text.h"
#include "views/layout/grid.h"
#include "views/tables/listing_data.h"
#include "views/tables/timers_table.h"

#include <math.h>

static void add_part(struct buffer *line, const char *name, const char *value) {
    if (value && *value)
        buffer_printf(line, "%s%s %s", line->size ? ", " : "", name, value);
}

static void print_run(const struct output *output, const struct profile *profile) {
    double processes = (double)profile->ranks.count;
    if (processes == 1)
        processes = fmax(1, profile_counter(profile, COUNTER_PROCESSES));
    AUTO(buffer_free) struct buffer line = {0};
    add_part(&line, "Program", profile_fact(profile, FACT_PROGRAM));
    add_part(&line, "architecture", profile_fact(profile, FACT_ARCHITECTURE));
    add_part(&line, "host", text_of(profile, profile->ranks.items[0].host));
    add_part(&line, "processes", in_count(processes).text);
    add_part(&line, "user", profile_fact(profile, FACT_USER));
    add_part(&line, "date", profile_fact(profile, FACT_DATE));
    add_part(&line, "version", profile_fact(profile, FACT_VERSION));
    print_paragraph(output, "", line.data);
}

static void add_figure(struct grid *grid, const struct global_figure *figure, bool over_ranks) {
    grid_add(grid, "", GRID_TEXT, figure->name);
    grid_add(grid, over_ranks ? "max" : "", GRID_NUMBER, quantity(figure->max, figure->unit).text);
    if (over_ranks) {
        double ratio = global_max_over_min(figure);
        grid_add(grid, "on rank", GRID_NUMBER, in_count(figure->max_rank).text);
        grid_add(grid, "max/min", GRID_NUMBER, in_fixed(isfinite(ratio) ? ratio : NAN, 2).text);
        grid_add(grid, "mean", GRID_NUMBER, quantity(figure->mean, figure->unit).text);
        grid_add(grid, "total", GRID_MINOR_NUMBER, quantity(figure->total, figure->unit).text);
    }
    grid_end_row(grid);
}

static void print_timers_header(const struct output *output, const struct timer_table *table) {
    bool over_ranks = table->listing.rank_count > 1;
    struct grid grid = {.margin = 2, .untitled = !over_ranks};
    print_run(output, table->profile);
    print_gap(output);
    for (size_t i = 0; i < table->globals.list.count; i++)
        add_figure(&grid, &table->globals.list.items[i], over_ranks);
    grid_print(&grid, output);
    print_gap(output);
}

static void print_annotations_note(const struct output *output, const struct profile *profile) {
    const char *libraries = profile_fact(profile, LABEL_PREFIX "annotations");
    if (!libraries)
        return;
    AUTO_FREE char *note = format_text("Timers from %s add no fence: for a GPU kernel, the time is "
                                       "that of its launch.",
                                       libraries);
    print_gap(output);
    print_paragraph(output, "", note);
}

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
        print_annotations_note(output, table->profile);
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
