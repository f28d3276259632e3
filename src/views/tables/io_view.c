#include "views/tables/io_view.h"

#include "base/quantity.h"
#include "base/text.h"
#include "views/layout/grid.h"
#include "views/layout/records.h"

#include <math.h>

#define FIRST_OF(vector, limit, writer)                                                            \
    ((struct record_list){(vector).items, at_most((vector).count, limit),                          \
                          sizeof(struct file_cost), writer})

static void write_row(struct records *records, const void *item) {
    const struct file_cost *cost = item;
    record_text(records, "path", cost->path);
    record_text(records, "name", cost->place.name);
    record_number(records, "seconds", cost->seconds);
    record_number(records, "request_size", cost->request_size);
    record_number(records, "calls", cost->calls);
    record_number(records, "bytes", cost->bytes);
    record_text(records, "operation", operation_name(cost->operation));
    record_text(records, "call", cost->call);
    record_text(records, "file", cost->place.file);
    record_line(records, cost->place.line);
    record_number(records, "files", cost->files);
}

static void write_function(struct records *records, const void *item) {
    const struct file_cost *cost = item;
    record_text(records, "name", cost->place.name);
    record_number(records, "seconds", cost->seconds);
    record_number(records, "max", cost->longest);
    record_number(records, "max_rank", cost->longest_rank);
}

static void write_mpi_file(struct records *records, const void *item) {
    const struct file_cost *cost = item;
    record_text(records, "path", cost->path);
    record_number(records, "calls", cost->calls);
    record_number(records, "bytes", cost->bytes);
}

static void json_totals(struct json *json, const struct io_totals *totals) {
    json_number(json, "read_calls", totals->read_calls);
    json_number(json, "read_bytes", totals->read_bytes);
    json_number(json, "write_calls", totals->write_calls);
    json_number(json, "write_bytes", totals->write_bytes);
}

void json_file_costs(struct json *json, const struct file_costs *costs, size_t limit) {
    json_number(json, "wall", costs->wall);
    json_number(json, "seconds", costs->seconds);
    json_begin_object(json, "process");
    json_totals(json, &costs->process);
    json_end_object(json);
    json_begin_object(json, "mpi_io");
    json_totals(json, &costs->mpi);
    json_records(json, "files", FIRST_OF(costs->mpi_files, limit, write_mpi_file));
    json_end_object(json);
    json_records(json, "rows", FIRST_OF(costs->rows, limit, write_row));
    json_records(json, "functions", FIRST_OF(costs->functions, limit, write_function));
}

static void print_totals(const struct output *output, const char *lead,
                         const struct io_totals *totals, const char *more) {
    if (!(totals->read_calls + totals->write_calls > 0))
        return;
    AUTO_FREE char *text =
        format_text("%s %s in %s read%s, %s in %s write%s%s.", lead,
                    in_bytes(totals->read_bytes).text, in_count(totals->read_calls).text,
                    plural(totals->read_calls), in_bytes(totals->write_bytes).text,
                    in_count(totals->write_calls).text, plural(totals->write_calls), more);
    print_paragraph(output, "", text);
}

static void print_summary(const struct output *output, const struct file_costs *costs) {
    AUTO(buffer_free) struct buffer text = {0};
    if (costs->rows.count)
        buffer_printf(&text, "Files take %s", in_seconds(costs->seconds).text);
    else
        buffer_add_text(&text, "No time on files was seen");
    if (costs->rows.count && costs->texts.rank_count > 1)
        buffer_printf(&text, " (%s of %s ranks)", statistic_names[costs->texts.statistic],
                      in_count((double)costs->texts.rank_count).text);
    buffer_printf(&text, " in %s of wall time.", in_seconds(costs->wall).text);
    if (!isnan(costs->seconds))
        print_paragraph(output, "", text.data);
    print_totals(output, "All processes:", &costs->process, ", with pipes and sockets");
    print_totals(output, "MPI-IO of all ranks:", &costs->mpi, "");
}

static void add_function(struct grid *grid, const struct file_cost *cost) {
    grid_add(grid, "function", GRID_NAME, cost->place.name ?: "[unknown]");
}

static void add_file(struct grid *grid, const struct file_cost *cost) {
    AUTO_FREE char *path = cost->files > 1
                               ? format_text("%s (%s seen)", cost->path, in_count(cost->files).text)
                               : copy_text(cost->path ?: "[unknown]");
    grid_add(grid, "file", GRID_TEXT, path);
}

static void add_row(struct grid *grid, const struct file_cost *cost, bool any_counted) {
    grid_add(grid, "time", GRID_NUMBER, in_seconds(cost->seconds).text);
    grid_add(grid, "mostly", GRID_TEXT, operation_name(cost->operation) ?: "-");
    grid_add(grid, "request", GRID_NUMBER, in_bytes(cost->request_size).text);
    if (any_counted) {
        grid_add(grid, "calls", GRID_NUMBER, in_count(cost->calls).text);
        grid_add(grid, "bytes", GRID_NUMBER, in_bytes(cost->bytes).text);
    }
    add_function(grid, cost);
    add_file(grid, cost);
    grid_end_row(grid);
}

static void print_rows(const struct output *output, const struct file_costs *costs, size_t shown) {
    struct grid grid = {.margin = 2};
    bool any_counted = false;
    for (size_t i = 0; i < shown; i++)
        any_counted |= !isnan(costs->rows.items[i].calls);
    for (size_t i = 0; i < shown; i++)
        add_row(&grid, &costs->rows.items[i], any_counted);
    AUTO_FREE char *heading =
        shown < costs->rows.count
            ? format_text("By file and function: %zu of %s rows (-n 0 lists all)", shown,
                          in_count((double)costs->rows.count).text)
            : copy_text("By file and function");
    print_heading(output, heading);
    grid_print(&grid, output);
}

static void print_functions(const struct output *output, const struct file_costs *costs,
                            size_t limit) {
    struct grid grid = {.margin = 2};
    for (size_t i = 0; i < at_most(costs->functions.count, limit); i++) {
        const struct file_cost *cost = &costs->functions.items[i];
        grid_add(&grid, "time", GRID_NUMBER, in_seconds(cost->seconds).text);
        if (costs->texts.rank_count > 1) {
            grid_add(&grid, "max", GRID_NUMBER, in_seconds(cost->longest).text);
            grid_add(&grid, "on rank", GRID_NUMBER, in_full(cost->longest_rank).text);
        }
        add_function(&grid, cost);
        grid_end_row(&grid);
    }
    print_heading(output, "By function");
    grid_print(&grid, output);
}

// Only where the rows lack some of the counts.
static void print_mpi_files(const struct output *output, const struct file_costs *costs,
                            size_t limit) {
    double left = costs->mpi.read_calls + costs->mpi.write_calls;
    for (size_t i = 0; i < costs->rows.count; i++)
        left -= fmax(costs->rows.items[i].calls, 0);
    if (!(left > 0))
        return;
    struct grid grid = {.margin = 2};
    for (size_t i = 0; i < at_most(costs->mpi_files.count, limit); i++) {
        const struct file_cost *cost = &costs->mpi_files.items[i];
        grid_add(&grid, "calls", GRID_NUMBER, in_count(cost->calls).text);
        grid_add(&grid, "bytes", GRID_NUMBER, in_bytes(cost->bytes).text);
        add_file(&grid, cost);
        grid_end_row(&grid);
    }
    print_heading(output, "MPI-IO by file");
    grid_print(&grid, output);
}

void view_io(const struct output *output, const struct file_costs *costs, size_t limit) {
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, FIRST_OF(costs->rows, limit, write_row));
    } else if (output->format == FORMAT_JSON) {
        struct json json = json_begin_document(output->stream);
        json_text(&json, "selection", costs->texts.selection);
        json_file_costs(&json, costs, limit);
        json_end_document(&json, costs->texts.warnings.items, costs->texts.warnings.count);
    } else {
        print_selection(output, costs->texts.selection);
        print_summary(output, costs);
        if (!costs->rows.count)
            return;
        print_rows(output, costs, at_most(costs->rows.count, limit));
        if (costs->functions.count < costs->rows.count || costs->texts.rank_count > 1)
            print_functions(output, costs, limit);
        print_mpi_files(output, costs, limit);
    }
}
