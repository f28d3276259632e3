#include "views/tables/lines_view.h"

#include "analysis/engine/mix.h"
#include "base/quantity.h"
#include "base/text.h"
#include "views/tables/listing_cells.h"
#include "views/tables/listing_data.h"

#include <math.h>

// The end of the run of lines that share a file with line `first`.
static size_t end_of_file(const struct annotated_function *function, size_t first) {
    const struct source_line *lines = function->lines.items;
    size_t end = first;
    while (end < function->lines.count && lines[end].file == lines[first].file)
        end++;
    return end;
}

static void write_figures(struct records *records, const void *item) {
    const struct source_line *line = item;
    record_line(records, line->line);
    record_number(records, "self", line->self);
    record_number(records, "total", line->total);
    record_text(records, "text", line->text);
    write_ratios(records, line->ratios);
}

static void write_line(struct records *records, const void *item) {
    const struct source_line *line = item;
    record_text(records, "name", line->name);
    record_text(records, "file", line->file);
    write_figures(records, line);
    write_mix(records, &line->mix);
}

static void print_data(const struct output *output, const struct annotation *annotation) {
    const struct listing *listing = &annotation->listing;
    VECTOR(struct source_line) rows = {0};
    for (size_t i = 0; i < annotation->functions.count; i++)
        for (size_t k = 0; k < annotation->functions.items[i].lines.count; k++)
            VECTOR_PUSH(rows, annotation->functions.items[i].lines.items[k]);
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, RECORDS_OF(rows, write_line));
    } else {
        struct json json = json_begin_document(output->stream);
        json_listing_header(&json, listing);
        json_text(&json, "vector_unknown", listing->mix_unknown);
        json_records(&json, "rows", RECORDS_OF(rows, write_line));
        json_end_document(&json, listing->warnings.items, listing->warnings.count);
    }
    VECTOR_FREE(rows);
}

static void add_ratio_cells(struct grid *grid, const struct listing *listing,
                            const struct source_line *line) {
    for (const struct row_column *own = listing->amounts; own && column_is_ratio(own); own++) {
        double ratio = row_number(listing, &(struct row){.amounts = line->ratios}, own);
        struct quantity shown = own->type == TYPE_SHARE ? in_percent(ratio) : in_count(ratio);
        grid_add(grid, own->title, GRID_NUMBER, isnan(ratio) ? "" : shown.text);
    }
}

static void add_mix_share(struct grid *grid, const char *title, double share) {
    grid_add(grid, title, GRID_NUMBER, isnan(share) ? "" : in_percent(share).text);
}

static void add_mix(struct grid *grid, const struct mix *mix) {
    add_mix_share(grid, "vector", mix->vector);
    grid_add(grid, "bits", GRID_NUMBER,
             isnan(mix->vector_bits) ? "" : in_count(mix->vector_bits).text);
    add_mix_share(grid, "memory", mix->memory);
    add_mix_share(grid, "division", mix->division);
}

// Zero is left blank, so that the lines with a cost stand out.
static void add_row(struct grid *grid, const struct listing *listing, const char *number,
                    const struct source_line *line, bool with_mix) {
    double share = line->total / listing->total;
    bool idle = line->self == 0 && line->total == 0;
    grid_add(grid, "self", GRID_NUMBER,
             line->self == 0 ? "" : quantity(line->self, listing->unit).text);
    grid_add(grid, "total", GRID_NUMBER, idle ? "" : quantity(line->total, listing->unit).text);
    grid_add(grid, "total %", GRID_NUMBER, idle ? "" : in_percent(share).text)->tone =
        share >= 0.1 ? TONE_HOT : TONE_PLAIN;
    add_ratio_cells(grid, listing, line);
    if (with_mix)
        add_mix(grid, &line->mix);
    grid_add(grid, "line", GRID_NUMBER, number)->tone = TONE_FAINT;
    grid_add(grid, "", GRID_TEXT, line->text)->tone = idle ? TONE_FAINT : TONE_PLAIN;
    grid_end_row(grid);
}

static void print_file(const struct output *output, const struct listing *listing,
                       const struct source_line *lines, size_t count) {
    struct grid grid = {0};
    for (size_t i = 0; i < count; i++) {
        char number[16] = "?";
        if (i > 0 && lines[i - 1].text && lines[i].line > lines[i - 1].line + 1)
            add_row(&grid, listing, "...", &(struct source_line){.mix = MIX_UNKNOWN},
                    output->shows_mix);
        if (lines[i].line)
            snprintf(number, sizeof number, "%u", lines[i].line);
        add_row(&grid, listing, number, &lines[i], output->shows_mix);
    }
    print_paragraph(output, "", lines->file ?: "Without line information");
    // A Markdown table would lose the indentation. No row can end the fence: each has a number.
    const char *fence = output->format == FORMAT_MARKDOWN ? "```" : NULL;
    struct output plain = *output;
    plain.format = FORMAT_TEXT;
    plain.colour &= !fence;
    if (fence)
        fprintf(output->stream, "%stext\n", fence);
    grid_print(&grid, &plain);
    if (fence)
        fprintf(output->stream, "%s\n", fence);
}

static void print_function(const struct output *output, const struct listing *listing,
                           const struct annotated_function *function) {
    const struct row *row = &function->row;
    AUTO_FREE char *heading = format_text("%s: self %s, total %s", row->label.name,
                                          quantity(row->self, listing->unit).text,
                                          quantity(row->total, listing->unit).text);
    print_heading(output, heading);
    AUTO_FREE char *mix =
        output->shows_mix || !isnan(row->mix.vector) ? mix_in_words(&row->mix) : NULL;
    if (mix) {
        print_paragraph(output, "", mix);
        print_gap(output);
    }
    for (size_t first = 0, end; first < function->lines.count; first = end) {
        end = end_of_file(function, first);
        if (first)
            fputc('\n', output->stream);
        print_file(output, listing, function->lines.items + first, end - first);
    }
}

void view_lines(const struct output *output, const struct annotation *annotation) {
    if (!is_for_people(output)) {
        print_data(output, annotation);
        return;
    }
    const struct listing *listing = &annotation->listing;
    print_listing_total(output, listing);
    for (size_t i = 0; i < annotation->functions.count; i++)
        print_function(output, listing, &annotation->functions.items[i]);
    if (!listing->rows_left_out)
        return;
    double count = (double)listing->rows_left_out;
    AUTO_FREE char *note =
        format_text("%s more function%s; -n 0 shows all.", in_count(count).text, plural(count));
    fputc('\n', output->stream);
    print_paragraph(output, "", note);
}

static void json_function(struct json *json, const struct annotated_function *function) {
    json_begin_object(json, NULL);
    json_number(json, "id", function->row.label.function);
    json_begin_array(json, "files");
    for (size_t first = 0, end; first < function->lines.count; first = end) {
        const struct source_line *lines = function->lines.items + first;
        end = end_of_file(function, first);
        json_begin_object(json, NULL);
        json_text(json, "file", lines->file);
        json_records(json, "lines",
                     (struct record_list){lines, end - first, sizeof *lines, write_figures});
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void json_annotation(struct json *json, const char *key, const struct annotation *annotation) {
    json_begin_object(json, key);
    json_texts(json, "warnings", annotation->listing.warnings.items,
               annotation->listing.warnings.count);
    json_begin_array(json, "functions");
    for (size_t i = 0; i < annotation->functions.count; i++)
        json_function(json, &annotation->functions.items[i]);
    json_end_array(json);
    json_end_object(json);
}
