#include "views/tables/changes_view.h"

#include "base/quantity.h"
#include "views/layout/grid.h"
#include "views/layout/records.h"

static void print_phases(const struct output *output, const struct changes *changes) {
    struct grid grid = {0};
    print_heading(output, "Phases");
    for (size_t i = 0; i < changes->phases.count; i++) {
        const struct run_phase *phase = &changes->phases.items[i];
        grid_add(&grid, "from", GRID_NUMBER, in_moment(phase->start).text);
        grid_add(&grid, "until", GRID_NUMBER, in_moment(phase->end).text);
        grid_add(&grid, "of work", GRID_NUMBER, in_percent(phase->share).text);
        grid_add(&grid, "leading function", GRID_NAME, phase->leader->name);
        grid_end_row(&grid);
    }
    grid_print(&grid, output);
}

void print_run_changes(const struct output *output, const struct changes *changes) {
    if (changes->phases.count > 1)
        print_phases(output, changes);
    print_heading(output, "Changes");
    for (size_t i = 0; i < changes->list.count; i++)
        print_item(output, "- ", changes->list.items[i].text, NULL);
    if (!changes->list.count)
        print_paragraph(output, "",
                        changes->phases.count
                            ? "None was found between start-up and shutdown."
                            : "The run is too short, or does too little work, to tell.");
}

static void write_phase(struct records *records, const void *item) {
    const struct run_phase *phase = item;
    record_number(records, "start", phase->start);
    record_number(records, "end", phase->end);
    record_text(records, "name", phase->leader->name);
    record_number(records, "share", phase->share);
}

static void write_change(struct records *records, const void *item) {
    const struct run_change *change = item;
    record_text(records, "kind", shift_kind_name(change->kind));
    record_number(records, "time", change->time);
    record_number(records, "until", change->until);
    record_text(records, "name", change->place ? change->place->name : NULL);
    record_number(records, "rank", change->rank);
    record_number(records, "before", change->before);
    record_number(records, "after", change->after);
    record_number(records, "seconds", change->seconds);
    record_text(records, "text", change->text);
}

void json_run_changes(struct json *json, const struct changes *changes) {
    json_records(json, "phases", RECORDS_OF(changes->phases, write_phase));
    json_records(json, "changes", RECORDS_OF(changes->list, write_change));
}
