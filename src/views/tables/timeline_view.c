#include "views/tables/timeline_view.h"

#include "base/text.h"
#include "views/layout/chart.h"
#include "views/layout/grid.h"
#include "views/layout/records.h"
#include "views/tables/changes_view.h"

#include <math.h>
#include <stddef.h>

#define SMALLEST_SHOWN 0.05 // of the wall time, in the column that has most

enum {
    MOST_COLUMNS = 64,
    FEWEST_COLUMNS = 12,
    FIGURE_WIDTH = 8,  // so that the charts of all tables begin in one column
    WIDE_ENOUGH = 80,  // for a second figure
    BESIDE_CHART = 48, // columns of the terminal, for the figures and a name
};

struct shown_bin {
    const struct course *course; // NULL in the item that gives CSV its header
    size_t index, name_count;
};

// To the microsecond, as it was recorded.
static double edge_of(const struct course *course, size_t edge) {
    return course ? round(1e6 * course_time(course, edge)) / 1e6 : 0;
}

static void write_bin(struct records *records, const void *item) {
    const struct shown_bin *shown = item;
    const struct course *course = shown->course;
    const struct course_bin *bin = course ? &course->bins[shown->index] : &(struct course_bin){0};
    struct json *json = records_json(records);
    record_number(records, "start", edge_of(course, shown->index));
    record_number(records, "end", edge_of(course, shown->index + 1));
    if (json)
        json_begin_object(json, "budget");
    for (enum budget_part part = 0; part < PART_COUNT; part++)
        record_number(records, budget_part_name(part), bin->budget[part]);
    if (json)
        json_end_object(json);
    record_number(records, "memory", bin->resident);
    record_number(records, "heap", bin->heap);
    size_t most = 0;
    for (size_t i = 0; course && i < course->name_count; i++)
        most = bin->named[i] > bin->named[most] ? i : most;
    record_text(records, "leading",
                course && bin->named[most] > 0 ? course->names[most].name : NULL);
    if (!json)
        return;
    json_begin_array(json, "functions");
    for (size_t i = 0; i < shown->name_count; i++)
        json_number(json, NULL, bin->named[i]);
    json_end_array(json);
}

static void write_data(const struct output *output, const struct course *course,
                       const struct changes *changes, size_t name_count) {
    AUTO_FREE struct shown_bin *shown = allocate(course->bin_count, sizeof *shown);
    for (size_t i = 0; i < course->bin_count; i++)
        shown[i] = (struct shown_bin){course, i, name_count};
    struct record_list bins = {shown, course->bin_count, sizeof *shown, write_bin};
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, bins);
        return;
    }
    struct json json = json_begin_document(output->stream);
    json_text(&json, "selection", course->texts.selection);
    json_begin_array(&json, "functions");
    for (size_t i = 0; i < name_count; i++)
        json_text(&json, NULL, course->names[i].name);
    json_end_array(&json);
    json_records(&json, "bins", bins);
    json_run_changes(&json, changes);
    json_end_document(&json, course->texts.warnings.items, course->texts.warnings.count);
}

struct charts {
    const struct output *output;
    const struct course *course;
    size_t columns;
    struct grid grid;
    bool of_levels; // such as the memory, of which a column has the highest; else of seconds
};

// One figure of the bins, in columns that are equally long in time.
struct curve {
    double columns[MOST_COLUMNS];
    double typical, most; // the mean, or a level's last
};

static double figure_of(const struct course *course, size_t bin, size_t offset) {
    return *(const double *)((const char *)&course->bins[bin] + offset);
}

// Seconds become shares of the wall time.
static struct curve curve_of(const struct charts *charts, size_t offset) {
    bool is_level = charts->of_levels;
    const struct course *course = charts->course;
    struct curve curve = {.most = NAN};
    double first = course_time(course, 0);
    double length = (course->end - first) / (double)charts->columns;
    for (size_t i = 0; i < charts->columns; i++) {
        double value = is_level ? NAN : 0, from = first + (double)i * length;
        for (size_t bin = 0; bin < course->bin_count; bin++) {
            double start = course_time(course, bin), end = course_time(course, bin + 1);
            double overlap = fmin(end, from + length) - fmax(start, from);
            double figure = figure_of(course, bin, offset);
            if (overlap > 0)
                value = is_level ? fmax(value, figure)
                                 : value + figure * overlap / (end - start) / length;
        }
        // A process that sleeps is not looked at, and a blank would read as no memory.
        curve.columns[i] = isnan(value) && i ? curve.columns[i - 1] : value;
        curve.most = fmax(curve.most, value);
        if (!isnan(value))
            curve.typical = is_level ? value : curve.typical + value / (double)charts->columns;
    }
    return curve;
}

static void add_row(struct charts *charts, const char *typical, const char *most, const char *line,
                    const char *name) {
    AUTO_FREE char *first = format_text("%*s", FIGURE_WIDTH, typical),
                   *second = format_text("%*s", FIGURE_WIDTH, most);
    grid_add(&charts->grid, charts->of_levels ? "last" : "mean", GRID_NUMBER, first);
    if (charts->output->width >= WIDE_ENOUGH)
        grid_add(&charts->grid, "most", GRID_NUMBER, second);
    grid_add(&charts->grid, "", GRID_TEXT, line);
    grid_add(&charts->grid, "", GRID_NAME, name);
    grid_end_row(&charts->grid);
}

static void add_curve(struct charts *charts, const struct curve *curve, double full,
                      struct quantity (*in_words)(double), const char *name) {
    AUTO_FREE char *line = chart_line(charts->output, curve->columns, charts->columns, full);
    add_row(charts, in_words(curve->typical).text, in_words(curve->most).text, line, name);
}

static void print_charts(struct charts *charts, const char *heading) {
    const struct output *output = charts->output;
    if (!charts->grid.cells.count)
        return;
    // Markdown's columns have no fixed width for marks to go by.
    AUTO_FREE char *axis =
        chart_axis(course_time(charts->course, 0), charts->course->end, charts->columns);
    if (output->format == FORMAT_TEXT)
        add_row(charts, "", "", axis, "");
    print_heading(output, heading);
    grid_print(&charts->grid, output);
    charts->grid = (struct grid){.margin = 2};
}

static void print_budget(struct charts *charts) {
    for (enum budget_part part = 0; part < PART_COUNT; part++) {
        struct curve curve =
            curve_of(charts, offsetof(struct course_bin, budget) + part * sizeof(double));
        if (curve.most >= SMALLEST_SHOWN)
            add_curve(charts, &curve, 1, in_percent, budget_part_words(part));
    }
    print_charts(charts, "Where the wall time goes");
}

static void print_functions(struct charts *charts, size_t count) {
    struct curve curves[MOST_NAMES];
    double full = 0;
    for (size_t i = 0; i < count; i++) {
        curves[i] = curve_of(charts, offsetof(struct course_bin, named) + i * sizeof(double));
        full = fmax(full, curves[i].most);
    }
    for (size_t i = 0; i < count; i++)
        add_curve(charts, &curves[i], full, in_percent, charts->course->names[i].name);
    print_charts(charts, "Leading functions, as shares of the wall time");
}

static void print_memory(struct charts *charts) {
    charts->of_levels = true;
    struct curve resident = curve_of(charts, offsetof(struct course_bin, resident)),
                 heap = curve_of(charts, offsetof(struct course_bin, heap));
    if (resident.most > 0)
        add_curve(charts, &resident, resident.most, in_bytes, "resident");
    if (heap.most > 0)
        add_curve(charts, &heap, fmax(heap.most, resident.most), in_bytes, "heap");
    print_charts(charts, "Memory of the largest process");
}

static void print_course(const struct output *output, const struct course *course,
                         size_t name_count) {
    AUTO(buffer_free) struct buffer text = {0};
    buffer_printf(&text, "%s in %zu bin%s of %s",
                  in_seconds(course->end - course_time(course, 0)).text, course->bin_count,
                  plural((double)course->bin_count), in_seconds(course->width).text);
    if (course->query.ranks.count > 1)
        buffer_printf(&text, "; times are means over %s ranks",
                      in_count((double)course->query.ranks.count).text);
    print_paragraph(output, "", buffer_text(&text));
    double room = fmax((double)output->width - BESIDE_CHART, FEWEST_COLUMNS);
    struct charts charts = {output, course, (size_t)fmin(room, MOST_COLUMNS), .grid.margin = 2};
    print_budget(&charts);
    print_functions(&charts, name_count);
    print_memory(&charts);
}

void view_timeline(const struct output *output, const struct course *course,
                   const struct changes *changes, size_t limit) {
    size_t name_count = at_most(course->name_count, limit);
    if (!is_for_people(output)) {
        write_data(output, course, changes, name_count);
        return;
    }
    print_selection(output, course->texts.selection);
    print_course(output, course, name_count);
    print_run_changes(output, changes);
}
