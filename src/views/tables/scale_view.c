#include "views/tables/scale_view.h"

#include "base/quantity.h"
#include "views/layout/records.h"
#include "views/tables/listing_cells.h"

#include <math.h>

static void write_run(struct records *records, const void *item) {
    const struct scaled_run *run = item;
    record_text(records, "name", run->run.name);
    record_number(records, "ranks", run->ranks);
    record_number(records, "threads", run->threads);
    record_number(records, "workers", run->workers);
    record_number(records, "time", run->time);
    record_number(records, "speedup", run->speedup);
    record_number(records, "efficiency", run->efficiency);
    record_number(records, "serial_fraction", run->serial_fraction);
    record_number(records, "imbalance", run->imbalance);
    record_number(records, "communication", run->communication);
    record_number(records, "extra_work", run->extra_work);
    record_number(records, "size", run->size);
    record_number(records, "throughput", run->throughput);
    static const char *const keys[PART_COUNT] = {
        [PART_COMPUTE] = "lost_compute", [PART_SYSTEM] = "lost_system", [PART_MPI] = "lost_mpi",
        [PART_THREADS] = "lost_threads", [PART_LOCK] = "lost_lock",     [PART_IO] = "lost_io",
        [PART_SLEEP] = "lost_sleep",     [PART_CHILD] = "lost_child",   [PART_GPU] = "lost_gpu",
        [PART_CORE] = "lost_core",       [PART_OTHER] = "lost_other"};
    for (enum budget_part part = 0; part < PART_COUNT; part++)
        record_number(records, keys[part], run->lost[part]);
}

void json_scaling(struct json *json, const struct scaling *scaling) {
    json_text(json, "selection", scaling->listing.selection);
    json_text(json, "metric", scaling->listing.metric);
    json_text(json, "unit", scaling->listing.unit_name);
    json_bool(json, "weak", scaling->weak);
    json_texts(json, "findings", scaling->sentences.items, scaling->sentences.count);
    json_records(json, "runs", RECORDS_OF(scaling->runs, write_run));
    json_begin_array(json, "rows");
    for (size_t i = 0; i < scaling->listing.rows.count; i++) {
        const struct row *row = &scaling->listing.rows.items[i];
        json_begin_object(json, NULL);
        json_text(json, "name", row->label.name);
        json_begin_array(json, "times");
        for (size_t run = 0; run < scaling->runs.count; run++)
            json_number(json, NULL, alignment_values(&scaling->times, row->position)[run]);
        json_end_array(json);
        json_number(json, "lost", row->self);
        json_end_object(json);
    }
    json_end_array(json);
}

static void print_runs(const struct output *output, const struct scaling *scaling) {
    bool has_threads = false, has_parts = false, has_size = false;
    for (size_t i = 0; i < scaling->runs.count; i++) {
        const struct scaled_run *run = &scaling->runs.items[i];
        has_threads |= run->workers != run->ranks;
        has_parts |= i && !isnan(run->imbalance);
        has_size |= !isnan(run->size);
    }
    struct grid grid = {0};
    for (size_t i = 0; i < scaling->runs.count; i++) {
        const struct scaled_run *run = &scaling->runs.items[i];
        grid_add(&grid, "ranks", GRID_NUMBER, in_count(run->ranks).text);
        if (has_threads)
            grid_add(&grid, "threads", GRID_NUMBER, in_count(run->threads).text);
        grid_add(&grid, "time", GRID_NUMBER, in_seconds(run->time).text);
        grid_add(&grid, "speed-up", GRID_NUMBER, in_fixed(run->speedup, 2).text);
        grid_add(&grid, "efficiency", GRID_NUMBER, in_percent(run->efficiency).text);
        grid_add(&grid, "serial", GRID_MINOR_NUMBER, in_percent(run->serial_fraction).text);
        if (has_size) {
            grid_add(&grid, "size", GRID_MINOR_NUMBER, in_count(run->size).text);
            grid_add(&grid, "size/s", GRID_MINOR_NUMBER, in_count(run->throughput).text);
        }
        if (has_parts) {
            grid_add(&grid, "imbalance", GRID_MINOR_NUMBER, in_seconds(run->imbalance).text);
            grid_add(&grid, "communication", GRID_MINOR_NUMBER,
                     in_seconds(run->communication).text);
            grid_add(&grid, "extra work", GRID_MINOR_NUMBER, in_seconds(run->extra_work).text);
        }
        grid_end_row(&grid);
    }
    grid_print(&grid, output);
}

static void print_losses(const struct output *output, const struct scaling *scaling) {
    bool of_heap = is_of_heap(scaling->listing.meaning);
    enum unit unit = scaling->listing.unit;
    struct grid grid = {0};
    for (size_t i = 0; i < scaling->listing.rows.count; i++) {
        const struct row *row = &scaling->listing.rows.items[i];
        grid_add(&grid, "lost", GRID_NUMBER, quantity(row->self, unit).text);
        for (size_t run = 0; run < scaling->runs.count; run++) {
            AUTO_FREE char *title = format_text("on %.0f", scaling->runs.items[run].workers);
            grid_add(&grid, title,
                     run == 0 || run + 1 == scaling->runs.count ? GRID_NUMBER : GRID_MINOR_NUMBER,
                     quantity(alignment_values(&scaling->times, row->position)[run], unit).text);
        }
        grid_add(&grid, "name", GRID_NAME, row->label.name);
        grid_end_row(&grid);
    }
    print_heading(output, of_heap ? "Where a rank of the largest run has more than the ideal"
                                  : "Where the largest run loses time (own time, without waiting)");
    grid_print(&grid, output);
    print_listing_footer(output, &scaling->listing);
}

void view_scaling(const struct output *output, const struct scaling *scaling) {
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, RECORDS_OF(scaling->runs, write_run));
    } else if (output->format == FORMAT_JSON) {
        struct json json = json_begin_document(output->stream);
        json_scaling(&json, scaling);
        json_end_document(&json, scaling->listing.warnings.items, scaling->listing.warnings.count);
    } else {
        print_selection(output, scaling->listing.selection);
        for (size_t i = 0; i < scaling->sentences.count; i++)
            print_paragraph(output, "", scaling->sentences.items[i]);
        print_gap(output);
        print_runs(output, scaling);
        if (scaling->listing.rows.count)
            print_losses(output, scaling);
    }
}
