#include "views/tables/threads_view.h"

#include "base/text.h"
#include "views/layout/grid.h"
#include "views/layout/records.h"

#include <math.h>

static const char *kind_name(const struct section_row *row) {
    return row->kind == SECTION_SERIAL ? "serial" : row->kind == SECTION_LOCK ? "lock" : "region";
}

static void write_row(struct records *records, const void *item) {
    const struct section_row *row = item;
    record_text(records, "kind", kind_name(row));
    record_text(records, "name", row->place.name);
    record_text(records, "file", row->place.file);
    record_line(records, row->place.line);
    record_number(records, "time", row->time);
    record_number(records, "lost", row->lost);
    record_number(records, "most", row->most);
    record_number(records, "least", row->least);
    record_text(records, "call", row->call);
}

static struct record_list records_of(const struct section_row *rows, size_t count, size_t limit) {
    return (struct record_list){rows, at_most(count, limit), sizeof *rows, write_row};
}

static double serial_share(const struct thread_use *use) {
    return use->wall > 0 && !isnan(use->serial_time) ? fmin(use->serial_time / use->wall, 1) : NAN;
}

void json_thread_use(struct json *json, const struct thread_use *use, size_t limit) {
    json_number(json, "threads", use->threads);
    json_number(json, "wall", use->wall);
    json_number(json, "efficiency", use->efficiency);
    json_number(json, "serial", serial_share(use));
    json_number(json, "serial_time", use->serial_time);
    json_records(json, "rows", records_of(use->rows.items, use->rows.count, limit));
    json_records(json, "locks", records_of(use->locks.items, use->locks.count, limit));
}

static void write_csv(FILE *stream, const struct thread_use *use, size_t limit) {
    VECTOR(struct section_row) all = {0};
    for (size_t i = 0; i < at_most(use->rows.count, limit); i++)
        VECTOR_PUSH(all, use->rows.items[i]);
    for (size_t i = 0; i < at_most(use->locks.count, limit); i++)
        VECTOR_PUSH(all, use->locks.items[i]);
    csv_records(stream, RECORDS_OF(all, write_row));
    VECTOR_FREE(all);
}

static void add_place(struct grid *grid, const struct label *place) {
    struct grid_cell *name = grid_add(grid, "name", GRID_NAME, place->name ? place->name : "-");
    if (place->file && place->line)
        grid_note(name, "(%s:%u)", text_base_name(place->file), place->line);
}

static void print_rows(const struct output *output, const char *heading,
                       const struct section_row *rows, size_t count, size_t limit) {
    if (!count)
        return;
    print_heading(output, heading);
    struct grid grid = {.margin = 2};
    for (size_t i = 0; i < at_most(count, limit); i++) {
        const struct section_row *row = &rows[i];
        grid_add(&grid, "lost", GRID_NUMBER, in_seconds(row->lost).text);
        if (row->kind == SECTION_LOCK) {
            grid_add(&grid, "waited", GRID_NUMBER, in_seconds(row->time).text);
            grid_add(&grid, "call", GRID_TEXT, row->call ? row->call : "-");
        } else {
            grid_add(&grid, "time", GRID_NUMBER, in_seconds(row->time).text);
            grid_add(&grid, "most work", GRID_MINOR_NUMBER, in_seconds(row->most).text);
            grid_add(&grid, "least", GRID_MINOR_NUMBER, in_seconds(row->least).text);
            grid_add(&grid, "kind", GRID_TEXT, kind_name(row));
        }
        add_place(&grid, &row->place);
        grid_end_row(&grid);
    }
    grid_print(&grid, output);
    if (at_most(count, limit) < count) {
        AUTO_FREE char *rest = format_text("and %zu more (-n 0 lists all)", count - limit);
        print_paragraph(output, "  ", rest);
    }
}

static void print_summary(const struct output *output, const struct thread_use *use) {
    AUTO(buffer_free) struct buffer text = {0};
    if (use->threads <= 1) {
        buffer_printf(&text, "One thread does the work, in %s.", in_seconds(use->wall).text);
    } else {
        buffer_printf(&text, "%s threads for %s, at an efficiency of %s.",
                      in_count(use->threads).text, in_seconds(use->wall).text,
                      in_percent(use->efficiency).text);
        if (use->serial_time > 0)
            buffer_printf(&text, " Serial sections take %s of the time.",
                          in_percent(serial_share(use)).text);
        if (use->undisturbed < 0.9 * use->wall)
            buffer_add_text(&text, " Waiting for a core is part of each time, but of no loss.");
    }
    print_paragraph(output, "", buffer_text(&text));
}

void view_threads(const struct output *output, const struct thread_use *use, size_t limit) {
    if (output->format == FORMAT_CSV) {
        write_csv(output->stream, use, limit);
    } else if (output->format == FORMAT_JSON) {
        struct json json = json_begin_document(output->stream);
        json_text(&json, "selection", use->texts.selection);
        json_thread_use(&json, use, limit);
        json_end_document(&json, use->texts.warnings.items, use->texts.warnings.count);
    } else if (use->known) {
        print_selection(output, use->texts.selection);
        print_summary(output, use);
        print_rows(output, "Parallel regions and serial sections", use->rows.items, use->rows.count,
                   limit);
        print_rows(output, "Contended locks, by where they are waited for", use->locks.items,
                   use->locks.count, limit);
    }
}
