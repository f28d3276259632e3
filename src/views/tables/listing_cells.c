#include "views/tables/listing_cells.h"

#include "base/quantity.h"
#include "base/text.h"
#include "names/names.h"

#include <math.h>
#include <string.h>

#define LONGEST_MODULE 28 // beside Python's files

static bool *find_ambiguous(const struct listing *listing) {
    const struct row *rows = listing->rows.items;
    AUTO(dictionary_free) struct dictionary names = {0};
    AUTO_FREE uint32_t *name_of = allocate(listing->rows.count, sizeof *name_of);
    AUTO_FREE uint32_t *first_with = allocate(listing->rows.count, sizeof *first_with);
    AUTO_FREE bool *shared = allocate(listing->rows.count, sizeof *shared);
    for (uint32_t i = 0; i < listing->rows.count; i++) {
        size_t known = names.entries.count;
        name_of[i] = dictionary_intern(&names, rows[i].label.name, strlen(rows[i].label.name));
        if (name_of[i] == known)
            first_with[known] = i;
        const struct label *first = &rows[first_with[name_of[i]]].label;
        shared[name_of[i]] |=
            first->full_name != rows[i].label.full_name || first->file != rows[i].label.file;
    }
    bool *ambiguous = allocate(listing->rows.count, sizeof *ambiguous);
    for (size_t i = 0; i < listing->rows.count; i++)
        ambiguous[i] = shared[name_of[i]];
    return ambiguous;
}

struct listing_table table_begin(const struct output *output, const struct listing *listing) {
    struct listing_table table = {
        .listing = listing, .output = output, .ambiguous = find_ambiguous(listing)};
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        table.has_self |= !isnan(row->self);
        table.has_modules |= row->label.module && listing->grouping != BY_MODULE;
        table.has_python |= row->label.is_python;
        table.has_stages |= row->label.stage != NULL;
    }
    return table;
}

void table_print(struct listing_table *table) {
    grid_print(&table->grid, table->output);
    free(table->ambiguous);
    VECTOR_FREE(table->shown);
}

void add_value(struct listing_table *table, const char *title, enum grid_style style,
               double value) {
    grid_add(&table->grid, title, style,
             isnan(value) ? "" : quantity(value, table->listing->unit).text);
}

static void add_fraction(struct listing_table *table, const char *title, enum grid_style style,
                         double share) {
    struct grid_cell *cell =
        grid_add(&table->grid, title, style, isfinite(share) ? in_percent(share).text : "");
    if (share >= 0.1 && style == GRID_NUMBER)
        cell->tone = TONE_HOT;
}

void add_share(struct listing_table *table, const char *title, enum grid_style style,
               double value) {
    add_fraction(table, title, style, value / table->listing->total);
}

void add_figure_cell(struct listing_table *table, const struct shown_column *shown,
                     const struct row *row) {
    const struct row_column *column = shown->column;
    enum grid_style style = shown->minor ? GRID_MINOR_NUMBER : GRID_NUMBER;
    double value = row_number(table->listing, row, column);
    if (column->type == TYPE_SHARE) {
        add_fraction(table, shown->title, style, value);
        return;
    }
    double rank = column->offset == offsetof(struct row, max)   ? row->max_rank
                  : column->offset == offsetof(struct row, min) ? row->min_rank
                                                                : NAN;
    char text[2 * sizeof(struct quantity)] = "";
    if (column_is_counter(column)
            ? isfinite(value) && value != 0
            : isfinite(value) || (column->type == TYPE_AMOUNT && !column->place)) {
        char *end = stpcpy(text, quantity(value, column_unit(table->listing, column)).text);
        if (!isnan(rank))
            snprintf(end, sizeof(struct quantity), " @%.0f", rank);
    }
    grid_add(&table->grid, shown->title, style, text);
}

void add_figure_cells(struct listing_table *table, const struct row *row) {
    for (size_t i = 0; i < table->shown.count; i++)
        add_figure_cell(table, &table->shown.items[i], row);
}

// Every package has an __init__.py, and an extension's tag is the same for all.
static char *module_in_words(const struct listing *listing, const struct label *label) {
    const char *module = label->module ?: "", *tag = strstr(module, ".cpython-");
    if (!label->is_python)
        return tag ? format_text("%.*s.so", (int)(tag - module), module) : copy_text(module);
    int folder = text_starts_with(module, "__") ? text_folder_size(label->file) : 0;
    int start = folder ? folder - 1 : 0;
    while (start && label->file[start - 1] != '/')
        start--;
    return format_text("%.*s%s%s%.0u", folder - start, label->file + start, module,
                       label->line && listing->grouping != BY_LINE ? ":" : "",
                       listing->grouping != BY_LINE ? label->line : 0);
}

void note_python_place(struct grid_cell *name, const struct listing *listing,
                       const struct row *row) {
    if (!row->label.is_python || !row->label.line || listing->grouping == BY_LINE)
        return;
    AUTO_FREE char *place = module_in_words(listing, &row->label);
    grid_note(name, "(%s)", place);
}

void add_module(struct listing_table *table, const struct row *row) {
    if (!table->has_modules)
        return;
    AUTO_FREE char *module = module_in_words(table->listing, &row->label);
    // One generated library's name would crowd out every file and line.
    if (table->has_python && !row->label.is_python && !table->output->whole_names) {
        AUTO_FREE char *printable = text_printable(module);
        free(module);
        module = name_shorten(printable, LONGEST_MODULE);
    }
    grid_add(&table->grid, "module", GRID_MINOR_TEXT, module)->tone = TONE_FAINT;
}

struct grid_cell *add_name(struct listing_table *table, const struct row *row) {
    const struct label *label = &row->label;
    enum grouping grouping = table->listing->grouping;
    bool ambiguous = table->ambiguous[row - table->listing->rows.items] && !label->line;
    bool by_arguments = ambiguous && label->full_name && strcmp(label->full_name, label->name) != 0;
    struct grid_cell *cell = grid_add(
        &table->grid,
        grouping == BY_FUNCTION || grouping == BY_CALLER ? "name" : grouping_names[grouping],
        GRID_NAME, by_arguments ? label->full_name : label->name);
    if (label->kind == ROW_OTHER)
        cell->tone = TONE_FAINT;
    if (table->listing->rank_count > 1 && row->ranks_present > 0 && row->calls > 0 &&
        row->ranks_present < (double)table->listing->rank_count)
        grid_note(cell, "(on %.0f of %zu ranks)", row->ranks_present, table->listing->rank_count);
    if (ambiguous && !by_arguments && label->file)
        grid_note(cell, "(%s)", text_base_name(label->file));
    return cell;
}

void print_listing_total(const struct output *output, const struct listing *listing) {
    AUTO(buffer_free) struct buffer title = {0};
    buffer_printf(&title, "%s %s: %s", listing->selection ? "Selected" : "Total",
                  listing->metric_words, quantity(listing->total, listing->unit).text);
    if (listing->variance > 0)
        buffer_printf(&title, " +/- %s", quantity(sqrt(listing->variance), listing->unit).text);
    if (listing->rank_count > 1)
        buffer_printf(&title, " (%s over %s ranks)", statistic_names[listing->statistic],
                      in_count((double)listing->rank_count).text);
    if (!isnan(listing->samples) && listing->meaning != MEANING_SAMPLES)
        buffer_printf(&title, ", from %s sample%s", in_count(listing->samples).text,
                      plural(listing->samples));
    print_paragraph(output, "", title.data);
    print_selection(output, listing->selection);
}

void print_listing_title(const struct output *output, const struct listing *listing) {
    print_listing_total(output, listing);
    print_gap(output);
}

void print_listing_footer(const struct output *output, const struct listing *listing) {
    if (!listing->rows.count)
        print_paragraph(output, "", "No rows.");
    if (!listing->rows_left_out)
        return;
    double count = (double)listing->rows_left_out;
    AUTO_FREE char *note =
        format_text("%s more row%s; -n 0 shows all.", in_count(count).text, plural(count));
    print_paragraph(output, "", note);
}
