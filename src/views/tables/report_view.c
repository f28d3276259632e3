#include "views/tables/report_view.h"

#include "base/quantity.h"
#include "base/text.h"
#include "views/tables/info_view.h"
#include "views/tables/listing_cells.h"
#include "views/tables/listing_data.h"

#include <math.h>
#include <string.h>

static void print_command_line(const struct output *output, const struct findings *findings,
                               const char *source) {
    const char *command = profile_fact(findings->profile, FACT_COMMAND);
    AUTO_FREE char *title = text_printable(command ? command : source);
    if (output->format == FORMAT_MARKDOWN) {
        print_heading(output, title);
    } else {
        size_t end = output->width - 3;
        if (text_width(title) > output->width) {
            while ((title[end] & 0xc0) == 0x80)
                end--;
            memcpy(title + end, "...", 4);
        }
        print_toned(output, TONE_STRONG, title);
        fputc('\n', output->stream);
    }
}

static void add_figure(struct buffer *line, double value, struct quantity text, const char *noun,
                       const char *ending) {
    if (!isnan(value))
        buffer_printf(line, "%s%s %s%s", line->size ? ", " : "", text.text, noun, ending);
}

static void print_figures(const struct output *output, const struct overview *overview) {
    AUTO(buffer_free) struct buffer line = {0};
    double ranks = (double)overview->ranks, threads = (double)overview->threads;
    add_figure(&line, overview->wall, in_seconds(overview->wall), "wall time", "");
    add_figure(&line, overview->cpu, in_seconds(overview->cpu), "CPU time", "");
    add_figure(&line, overview->peak_memory, in_bytes(overview->peak_memory), "peak memory", "");
    add_figure(&line, ranks > 1 ? ranks : NAN, in_count(ranks), "ranks", "");
    add_figure(&line, threads > ranks ? threads : NAN, in_count(threads), "threads", "");
    add_figure(&line, overview->samples, in_count(overview->samples), "sample",
               plural(overview->samples));
    if (line.size)
        print_paragraph(output, "", line.data);
}

static void print_rows(const struct output *output, const struct listing *listing,
                       const char *heading, bool own) {
    if (!(listing->total > 0))
        return;
    struct listing_table table = table_begin(output, listing);
    table.grid.untitled = true;
    table.grid.margin = 2;
    size_t shown = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        double value = own && table.has_self ? row->self : row->total;
        if (value == 0 || isnan(value))
            continue;
        if (!shown++)
            print_heading(output, heading);
        add_share(&table, "share", GRID_NUMBER, value);
        add_value(&table, own ? "self" : "total", GRID_NUMBER, value);
        struct grid_cell *name = add_name(&table, row);
        name->depth = row->depth;
        if (row->self_note)
            grid_note(name, row->self_note);
        if (own && table.has_stages)
            grid_add(&table.grid, "stage", GRID_MINOR_TEXT, row->label.stage)->tone = TONE_FAINT;
        if (own)
            add_module(&table, row);
        grid_end_row(&table.grid);
    }
    table_print(&table);
}

static char *next_command(const struct findings *findings, const char *source) {
    struct buffer command = {0};
    AUTO_FREE char *options = selection_as_options(findings->selection);
    buffer_printf(&command, "nestprof %s %s%s", findings->next_command, source, options);
    if (findings->next_operand) {
        AUTO_FREE char *pattern = text_literal_pattern(findings->next_operand);
        AUTO_FREE char *word = text_shell_word(pattern);
        buffer_printf(&command, " %s%s", *pattern == '-' ? "-- " : "", word);
    }
    return buffer_take(&command);
}

static char *hot_spots_heading(const struct listing *hottest) {
    bool has_self = !hottest->rows.count || !isnan(hottest->rows.items[0].self);
    const char *basis = has_self ? "each by itself" : "each with what it calls";
    if (hottest->rank_count < 2)
        return format_text("Hot spots (%s)", basis);
    return format_text("Hot spots (%s; all values are the %s over ranks)", basis,
                       statistic_names[hottest->statistic]);
}

static void print_for_people(const struct output *output, const struct findings *findings,
                             const char *source, const char *next) {
    const struct listing *hottest = &findings->hottest;
    print_command_line(output, findings, source);
    print_selection(output, hottest->selection);
    print_figures(output, &findings->overview);
    for (size_t i = 0; i < findings->sentences.count; i++)
        print_paragraph(output, "", findings->sentences.items[i]);
    if (hottest->metric) {
        AUTO_FREE char *heading =
            format_text("Where the %s goes (each with what it calls)", hottest->metric_words);
        AUTO_FREE char *hot_spots = hot_spots_heading(hottest);
        print_rows(output, &findings->outline, heading, false);
        print_rows(output, &findings->timers, "Timers (wall time, each with those inside it)",
                   false);
        print_rows(output, hottest, hot_spots, true);
    }
    fputc('\n', output->stream);
    for (size_t i = 0; i < hottest->warnings.count; i++)
        print_warning(output, hottest->warnings.items[i]);
    print_command(output, "Next: ", next);
}

static void write_diagnosis(struct records *records, const void *item) {
    const struct finding *finding = item;
    record_text(records, "kind", finding->kind);
    record_text(records, "name", finding->place.name);
    record_text(records, "file", finding->place.file);
    record_number(records, "line", finding->place.line ? (double)finding->place.line : NAN);
    record_number(records, "rank", finding->rank);
    record_number(records, "seconds", finding->seconds);
    record_text(records, "text", finding->text);
    record_text(records, "advice", finding->advice);
}

static void print_json(FILE *stream, const struct findings *findings, const char *next) {
    const struct listing *hottest = &findings->hottest;
    struct json json = json_begin_document(stream);
    json_run(&json, findings);
    json_listing_header(&json, hottest);
    json_records(&json, "diagnoses", RECORDS_OF(findings->diagnoses, write_diagnosis));
    json_texts(&json, "findings", findings->sentences.items, findings->sentences.count);
    json_records(&json, "outline", RECORDS_OF(findings->outline.rows, write_tree_row));
    json_records(&json, "timers", RECORDS_OF(findings->timers.rows, write_tree_row));
    json_records(&json, "rows", RECORDS_OF(hottest->rows, write_top_row));
    json_text(&json, "next", next);
    json_end_document(&json, hottest->warnings.items, hottest->warnings.count);
}

void view_report(const struct output *output, const struct findings *findings, const char *source) {
    AUTO_FREE char *next = next_command(findings, source);
    if (is_for_people(output))
        print_for_people(output, findings, source, next);
    else if (output->format == FORMAT_JSON)
        print_json(output->stream, findings, next);
    else
        print_listing_data(output, &findings->hottest, write_top_row);
}
