#include "views/tables/diff_view.h"

#include "base/quantity.h"
#include "views/layout/records.h"
#include "views/tables/listing_cells.h"

#include <math.h>

enum {
    TIMER_ROWS = 5
};

static const char *status_of(const struct change *change) {
    if (change->old == 0 && !(change->old_calls > 0))
        return change->new == 0 ? NULL : "new";
    return change->new == 0 && !(change->new_calls > 0) ? "vanished" : NULL;
}

void write_change(struct records *records, const void *item) {
    const struct change *change = item;
    record_text(records, "name", change->label.name);
    record_number(records, "old", change->old);
    record_number(records, "new", change->new);
    record_number(records, "delta", change->delta);
    record_bool(records, "significant", change->significant);
    record_number(records, "noise", change->noise);
    record_text(records, "status", status_of(change));
    record_number(records, "depth", change->depth);
    record_number(records, "self_delta", change->self_delta);
    record_number(records, "old_calls", change->old_calls);
    record_number(records, "new_calls", change->new_calls);
    record_number(records, "from_calls", change->from_calls);
    record_number(records, "from_speed", change->from_speed);
}

// The changes that the listing shows, in its order. The caller frees the items.
static struct record_list shown_changes(const struct diff *diff) {
    size_t count = diff ? diff->listing.rows.count : 0;
    struct change *changes = allocate(count, sizeof *changes);
    for (size_t i = 0; i < count; i++)
        changes[i] = diff->changes.items[diff->listing.rows.items[i].position];
    return (struct record_list){changes, count, sizeof *changes, write_change};
}

void json_changes(struct json *json, const char *key, const struct diff *diff,
                  record_writer *write) {
    struct record_list list = shown_changes(diff);
    list.write = write;
    json_records(json, key, list);
    free((void *)list.items);
}

static void write_part(struct records *records, const void *item) {
    const struct part_change *change = item;
    record_text(records, "activity", budget_part_name(change->part));
    record_text(records, "name", change->name);
    record_number(records, "old", change->old);
    record_number(records, "new", change->new);
    record_number(records, "delta", change->delta);
    record_bool(records, "significant", change->significant);
}

void json_diff(struct json *json, const struct diff *diff, const struct diff *timers,
               record_writer *write) {
    json_text(json, "selection", diff->listing.selection);
    json_text(json, "metric", diff->listing.metric);
    json_text(json, "unit", diff->listing.unit_name);
    json_number(json, "old", diff->whole.old);
    json_number(json, "new", diff->whole.new);
    json_number(json, "delta", diff->whole.delta);
    json_bool(json, "significant", diff->whole.significant);
    json_number(json, "noise", diff->whole.noise);
    json_texts(json, "findings", diff->sentences.items, diff->sentences.count);
    json_records(json, "budget", RECORDS_OF(diff->parts, write_part));
    json_changes(json, "rows", diff, write);
    json_changes(json, "timers", timers, write);
}

static struct grid_cell *add_signed(struct grid *grid, const char *title, enum grid_style style,
                                    double value, struct quantity size) {
    AUTO_FREE char *text =
        format_text("%s%s", value > 0 ? "+" : "", isfinite(value) ? size.text : "");
    return grid_add(grid, title, style, isfinite(value) ? text : "");
}

static void add_change(struct grid *grid, const struct change *change, enum unit unit,
                       bool has_calls, bool nested) {
    add_signed(grid, "change", GRID_NUMBER, change->delta, quantity(change->delta, unit))->tone =
        !change->significant ? TONE_FAINT
        : change->delta > 0  ? TONE_HOT
                             : TONE_PLAIN;
    add_signed(grid, "%", GRID_MINOR_NUMBER, change_relative(change),
               in_percent(change_relative(change)));
    grid_add(grid, "real", GRID_TEXT, change->significant ? "yes" : "");
    if (nested)
        add_signed(grid, "in self", GRID_MINOR_NUMBER, change->self_delta,
                   quantity(change->self_delta, unit));
    if (has_calls) {
        add_signed(grid, "more calls", GRID_MINOR_NUMBER, change->from_calls,
                   quantity(change->from_calls, unit));
        add_signed(grid, "slower calls", GRID_MINOR_NUMBER, change->from_speed,
                   quantity(change->from_speed, unit));
    }
    grid_add(grid, "old", GRID_MINOR_NUMBER, quantity(change->old, unit).text);
    grid_add(grid, "new", GRID_MINOR_NUMBER, quantity(change->new, unit).text);
    struct grid_cell *name = grid_add(grid, "name", GRID_NAME, change->label.name);
    name->depth = change->depth;
    if (status_of(change))
        grid_note(name, change->old == 0 ? "(new)" : "(vanished)");
    grid_end_row(grid);
}

static void print_changes(const struct output *output, const struct diff *diff, size_t limit) {
    struct record_list list = shown_changes(diff);
    const struct change *changes = list.items;
    bool has_calls = false, nested = false;
    struct grid grid = {0};
    for (size_t i = 0; i < list.count; i++) {
        has_calls |= !isnan(changes[i].from_calls);
        nested |= changes[i].depth > 0;
    }
    for (size_t i = 0; i < list.count && i < limit; i++)
        add_change(&grid, &changes[i], diff->listing.unit, has_calls, nested);
    grid_print(&grid, output);
    free((void *)list.items);
}

void view_diff(const struct output *output, const struct diff *diff, const struct diff *timers) {
    if (output->format == FORMAT_CSV) {
        struct record_list list = shown_changes(diff);
        csv_records(output->stream, list);
        free((void *)list.items);
    } else if (output->format == FORMAT_JSON) {
        struct json json = json_begin_document(output->stream);
        json_diff(&json, diff, timers, write_change);
        json_end_document(&json, diff->listing.warnings.items, diff->listing.warnings.count);
    } else {
        print_selection(output, diff->listing.selection);
        for (size_t i = 0; i < diff->sentences.count; i++)
            print_paragraph(output, "", diff->sentences.items[i]);
        print_gap(output);
        print_changes(output, diff, SIZE_MAX);
        print_listing_footer(output, &diff->listing);
        if (timers) {
            print_heading(output, "The same change by timer (own wall time)");
            print_changes(output, timers, TIMER_ROWS);
        }
    }
}
