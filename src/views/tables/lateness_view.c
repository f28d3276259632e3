#include "views/tables/lateness_view.h"

#include "base/quantity.h"
#include "base/text.h"
#include "views/layout/grid.h"
#include "views/layout/records.h"

#include <math.h>

#define SMALLEST_SHOWN 0.01 // of the longest wait, or of the time in MPI

static void write_wait(struct records *records, const void *item) {
    const struct late_wait *wait = item;
    record_text(records, "name", wait->name);
    record_text(records, "call", wait->call);
    record_text(records, "file", wait->file);
    record_line(records, wait->line);
    record_number(records, "rank", wait->rank);
    record_number(records, "for_rank", wait->for_rank);
    record_number(records, "seconds", wait->seconds);
    record_bool(records, "for_several", wait->for_several);
    record_number(records, "origin", wait->origin);
    record_text(records, "doing", wait->doing.name);
}

void json_lateness(struct json *json, const struct lateness *lateness, size_t limit) {
    double known = lateness->known ? 1 : NAN;
    json_begin_object(json, "mpi");
    json_number(json, "seconds", known * lateness->in_mpi);
    json_number(json, "waiting", known * lateness->late);
    json_number(json, "moving", known * lateness->moving);
    json_number(json, "unsplit", known * lateness->untold);
    json_end_object(json);
    struct record_list rows = RECORDS_OF(lateness->rows, write_wait);
    rows.count = at_most(lateness->rows.count, limit);
    json_records(json, "waits", rows);
}

static void print_split(const struct output *output, const struct lateness *lateness) {
    AUTO(buffer_free) struct buffer text = {0};
    buffer_printf(&text,
                  "The mean rank spends %s in MPI: %s (%s) waiting for a late rank, and %s (%s) "
                  "moving data.",
                  in_seconds(lateness->in_mpi).text, in_seconds(lateness->late).text,
                  in_percent(lateness->late / lateness->in_mpi).text,
                  in_seconds(lateness->moving).text,
                  in_percent(lateness->moving / lateness->in_mpi).text);
    if (lateness->untold > SMALLEST_SHOWN * lateness->in_mpi)
        buffer_printf(&text, " The other %s is in collectives that could not be compared.",
                      in_seconds(lateness->untold).text);
    print_paragraph(output, "", text.data);
}

// The caller frees it.
static char *doing_in_words(const struct late_wait *wait) {
    AUTO(listing_free) struct listing texts = {0};
    const char *name = wait->doing.name ? listing_short_name(&texts, wait->doing.name) : NULL;
    if (wait->links < 2)
        return copy_text(name ?: "-");
    return format_text("%s rank %.0f%s%s", wait->links > 2 ? "a chain from" : "a wait for",
                       wait->origin, name ? ": " : "", name ?: "");
}

static void add_wait(struct grid *grid, const struct late_wait *wait) {
    grid_add(grid, "time", GRID_NUMBER, in_seconds(wait->seconds).text);
    grid_add(grid, "rank", GRID_NUMBER, in_full(wait->rank).text);
    grid_add(grid, "for", GRID_NUMBER,
             wait->for_several       ? "others"
             : isnan(wait->for_rank) ? "?"
                                     : in_full(wait->for_rank).text);
    AUTO_FREE char *doing = doing_in_words(wait);
    grid_add(grid, "which was in", GRID_TEXT, doing);
    struct grid_cell *where = grid_add(grid, "where", GRID_NAME, wait->name);
    grid_note(where, "> %s", wait->call);
    if (wait->line)
        grid_note(where, "(%s:%u)", text_base_name(wait->file), wait->line);
    grid_end_row(grid);
}

void print_lateness(const struct output *output, const struct lateness *lateness, size_t limit) {
    if (!lateness->known || !(lateness->in_mpi > 0))
        return;
    struct grid grid = {.margin = 2};
    const struct late_wait *rows = lateness->rows.items;
    size_t shown = 0;
    bool any_hidden = false;
    for (; shown < at_most(lateness->rows.count, limit) &&
           (!limit || rows[shown].seconds >= SMALLEST_SHOWN * rows->seconds);
         shown++) {
        add_wait(&grid, &rows[shown]);
        any_hidden |= isnan(rows[shown].for_rank) && !rows[shown].for_several;
    }
    print_heading(output, shown < lateness->rows.count ? "Who waits for whom (-n 0 lists all)"
                                                       : "Who waits for whom");
    print_split(output, lateness);
    if (shown)
        print_gap(output);
    grid_print(&grid, output);
    if (any_hidden) {
        print_gap(output);
        print_paragraph(
            output, "",
            "? The call does not name one rank, as with MPI_ANY_SOURCE or MPI_Waitall.");
    }
}
