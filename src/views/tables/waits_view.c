#include "views/tables/waits_view.h"

#include "base/quantity.h"
#include "base/text.h"
#include "views/layout/grid.h"
#include "views/layout/records.h"

#include <math.h>
#include <string.h>

#define SMALLEST_SHOWN 0.0005 // of the wall time; less would read as 0.0%

enum {
    BAR_WIDTH = 30
};

static void write_wait(struct records *records, const void *item) {
    const struct wait *wait = item;
    record_text(records, "activity", budget_part_name(budget_part(wait->activity)));
    record_text(records, "name", wait->name);
    record_text(records, "call", wait->call);
    record_number(records, "seconds", wait->seconds);
    record_text(records, "cause", wait->cause);
    record_text(records, "file", wait->line ? wait->file : NULL);
    record_line(records, wait->line);
    record_number(records, "max", wait->most);
    record_number(records, "max_rank", wait->most_rank);
}

void json_budget(struct json *json, const struct budget *budget) {
    json_begin_object(json, "budget");
    for (enum budget_part part = 0; part < PART_COUNT; part++)
        json_number(json, budget_part_name(part), budget->parts[part]);
    json_end_object(json);
}

static void print_budget(const struct output *output, const struct budgets *budgets) {
    const struct budget *budget = &budgets->run;
    AUTO(buffer_free) struct buffer heading = {0};
    buffer_printf(&heading, "%s wall time, ", in_seconds(budget->wall).text);
    if (budgets->ranks.count > 1)
        buffer_printf(&heading, "%s ranks x ", in_count((double)budgets->ranks.count).text);
    buffer_printf(&heading, "%.0f working thread%s", budget->threads, plural(budget->threads));
    print_paragraph(output, "", heading.data);
    print_gap(output);
    struct grid grid = {.margin = 2};
    for (enum budget_part part = 0; part < PART_COUNT; part++) {
        double share = budget->parts[part] / budget->wall;
        if (!(share >= SMALLEST_SHOWN))
            continue;
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)lround(fmin(share, 1) * BAR_WIDTH));
        grid_add(&grid, "time", GRID_NUMBER, in_seconds(budget->parts[part]).text);
        grid_add(&grid, "share", GRID_NUMBER, in_percent(share).text);
        grid_add(&grid, "activity", GRID_TEXT, budget_part_words(part));
        grid_add(&grid, "", GRID_MINOR_TEXT, bar);
        grid_end_row(&grid);
    }
    grid_print(&grid, output);
}

static void add_wait(struct grid *grid, const struct waits *waits, const struct wait *wait) {
    grid_add(grid, "time", GRID_NUMBER, in_seconds(wait->seconds).text);
    grid_add(grid, "share", GRID_NUMBER, in_percent(wait->seconds / waits->budgets.run.wall).text);
    if (waits->budgets.ranks.count > 1) {
        grid_add(grid, "max", GRID_MINOR_NUMBER, in_seconds(wait->most).text);
        grid_add(grid, "on rank", GRID_MINOR_NUMBER, in_count(wait->most_rank).text);
    }
    grid_add(grid, "activity", GRID_TEXT, budget_part_name(budget_part(wait->activity)));
    AUTO(buffer_free) struct buffer note = {0};
    if (wait->name && wait->call)
        buffer_printf(&note, "> %s ", wait->call);
    if (wait->line)
        buffer_printf(&note, "(%s:%u) ", text_base_name(wait->file), wait->line);
    if (wait->cause && (wait->name || wait->call))
        buffer_printf(&note, "(%s) ", wait->cause);
    struct grid_cell *cell = grid_add(grid, "where", GRID_NAME,
                                      wait->name ?: wait->call ?: wait->cause ?: "[no function]");
    if (note.size) {
        note.data[note.size - 1] = '\0';
        grid_note(cell, "%s", note.data);
    }
    grid_end_row(grid);
}

static void print_waits(const struct output *output, const struct waits *waits, size_t count,
                        bool all) {
    struct grid grid = {.margin = 2};
    size_t shown = 0;
    while (shown < count &&
           (all || waits->rows.items[shown].seconds >= SMALLEST_SHOWN * waits->budgets.run.wall))
        add_wait(&grid, waits, &waits->rows.items[shown++]);
    bool cut = shown < waits->rows.count;
    AUTO_FREE char *heading =
        format_text("%s%s%s", cut ? "Longest waits" : "Waits",
                    waits->budgets.run.threads > 1 ? ", as a mean over the working threads" : "",
                    cut ? " (-n 0 lists all)" : "");
    if (shown)
        print_heading(output, heading);
    grid_print(&grid, output);
}

void view_waits(const struct output *output, const struct waits *waits, size_t limit) {
    struct record_list rows = RECORDS_OF(waits->rows, write_wait);
    rows.count = at_most(rows.count, limit);
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, rows);
    } else if (output->format == FORMAT_JSON) {
        struct json json = json_begin_document(output->stream);
        json_text(&json, "selection", waits->texts.selection);
        json_number(&json, "wall", waits->budgets.run.wall);
        json_number(&json, "threads", waits->budgets.run.threads);
        json_budget(&json, &waits->budgets.run);
        json_records(&json, "rows", rows);
        json_end_document(&json, waits->texts.warnings.items, waits->texts.warnings.count);
    } else if (waits->budgets.known) {
        print_selection(output, waits->texts.selection);
        print_budget(output, &waits->budgets);
        print_waits(output, waits, rows.count, !limit);
    }
}
