#include "views/layout/grid.h"

#include "base/text.h"
#include "names/names.h"

#include <string.h>

enum {
    GAP = 2,
    COMFORTABLE_NAME = 44,
    SHORTEST_NAME = 24,
    DEEPEST_INDENT = 200, // levels; a deeper row has its depth as a number
};

struct grid_cell *grid_add(struct grid *grid, const char *title, enum grid_style style,
                           const char *text) {
    if (!grid->titles_known)
        VECTOR_PUSH(grid->columns,
                    (struct grid_column){.title = text_printable(title), .style = style});
    VECTOR_PUSH(grid->cells, (struct grid_cell){.text = text_printable(text ? text : "")});
    return &grid->cells.items[grid->cells.count - 1];
}

void grid_end_row(struct grid *grid) {
    grid->titles_known = true;
}

void grid_note(struct grid_cell *cell, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *note = format_list(format, arguments);
    va_end(arguments);
    AUTO_FREE char *printable = text_printable(note);
    char *joined = format_text("%s %s", cell->note ? cell->note : "", printable);
    free(cell->note);
    cell->note = joined;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool is_number(const struct grid_column *column) {
    return column->style == GRID_NUMBER || column->style == GRID_MINOR_NUMBER;
}

static size_t indent_width(size_t depth) {
    return 2 * smaller(depth, DEEPEST_INDENT + 1);
}

static void measure_columns(struct grid *grid) {
    for (size_t i = 0; i < grid->columns.count && !grid->untitled; i++)
        grid->columns.items[i].width = text_width(grid->columns.items[i].title);
    for (size_t i = 0; i < grid->cells.count; i++) {
        const struct grid_cell *cell = &grid->cells.items[i];
        struct grid_column *column = &grid->columns.items[i % grid->columns.count];
        size_t width = indent_width(cell->depth) + text_width(cell->text) +
                       (cell->note ? text_width(cell->note) : 0);
        if (width > column->width)
            column->width = width;
    }
}

static void fit_columns(struct grid *grid, size_t width) {
    struct grid_column *name = NULL;
    size_t fixed = grid->margin;
    for (size_t i = 0; i < grid->columns.count; i++) {
        struct grid_column *column = &grid->columns.items[i];
        if (column->style == GRID_NAME)
            name = column;
        else
            fixed += column->width + GAP;
    }
    size_t wanted = name ? smaller(name->width, smaller(COMFORTABLE_NAME, width * 2 / 5)) : 0;
    for (size_t i = grid->columns.count; i-- && fixed + wanted > width;) {
        struct grid_column *column = &grid->columns.items[i];
        column->dropped = column->style == GRID_MINOR_NUMBER || column->style == GRID_MINOR_TEXT;
        fixed -= column->dropped ? column->width + GAP : 0;
    }
    if (name)
        name->width = smaller(name->width, fixed + 8 < width ? width - fixed : 8);
}

// Indentation that would crowd the name out gives way to the depth as a number.
static char *indentation(size_t depth, size_t width) {
    size_t room = width > SHORTEST_NAME ? smaller(width - SHORTEST_NAME, width * 3 / 5) : width / 4;
    room = smaller(room, indent_width(DEEPEST_INDENT));
    if (2 * depth <= room)
        return format_text("%*s", (int)(2 * depth), "");
    return format_text("%*zu ", (int)room, depth);
}

static char *shortened(const char *name, size_t width) {
    char *text = name_shorten(name, width);
    // Wide characters take two columns each.
    for (size_t letters = width; text_width(text) > width && letters > 1;) {
        free(text);
        text = name_shorten(name, --letters);
    }
    return text;
}

// Returns the width printed.
static size_t print_name(const struct output *output, const struct grid_cell *cell, size_t width) {
    const char *note = cell->note ? cell->note : "";
    size_t needed = text_width(cell->text) + text_width(note);
    AUTO_FREE char *indent = cell->depth <= DEEPEST_INDENT && 2 * cell->depth + needed <= width
                                 ? format_text("%*s", (int)(2 * cell->depth), "")
                                 : indentation(cell->depth, width);
    size_t room = width > strlen(indent) ? width - strlen(indent) : 1;
    if (needed > room && room < text_width(note) + SHORTEST_NAME / 2)
        note = "";
    AUTO_FREE char *name = shortened(cell->text, room - text_width(note));
    print_toned(output, TONE_FAINT, indent);
    print_toned(output, cell->tone, name);
    print_toned(output, TONE_FAINT, note);
    return strlen(indent) + text_width(name) + text_width(note);
}

static void print_text_row(const struct grid *grid, const struct output *output,
                           const struct grid_cell *cells) {
    size_t blanks = grid->margin; // owed to the next cell, so that no line ends in blanks
    for (size_t i = 0; i < grid->columns.count; i++) {
        const struct grid_column *column = &grid->columns.items[i];
        if (column->dropped)
            continue;
        size_t width = text_width(cells[i].text);
        if (is_number(column))
            blanks += column->width - width;
        if (width) {
            fprintf(output->stream, "%*s", (int)blanks, "");
            blanks = 0;
            if (column->style == GRID_NAME)
                width = print_name(output, &cells[i], column->width);
            else
                print_toned(output, cells[i].tone, cells[i].text);
        }
        blanks += GAP + (is_number(column) || width > column->width ? 0 : column->width - width);
    }
    fputc('\n', output->stream);
}

static void print_markdown_row(const struct grid *grid, FILE *stream,
                               const struct grid_cell *cells) {
    for (size_t i = 0; i < grid->columns.count; i++) {
        fputs("| ", stream);
        for (size_t level = 0; level < smaller(cells[i].depth, DEEPEST_INDENT); level++)
            fputs("&emsp;", stream);
        if (cells[i].depth > DEEPEST_INDENT)
            fprintf(stream, "%zu ", (size_t)cells[i].depth);
        print_markdown_text(stream, cells[i].text);
        print_markdown_text(stream, cells[i].note ? cells[i].note : "");
        fputc(' ', stream);
    }
    fputs("|\n", stream);
}

static void print_rows(struct grid *grid, const struct output *output,
                       const struct grid_cell *titles) {
    size_t columns = grid->columns.count;
    if (output->format == FORMAT_MARKDOWN) {
        print_markdown_row(grid, output->stream, titles);
        for (size_t i = 0; i < columns; i++)
            fputs(is_number(&grid->columns.items[i]) ? "|---:" : "|---", output->stream);
        fputs("|\n", output->stream);
        for (size_t i = 0; i < grid->cells.count; i += columns)
            print_markdown_row(grid, output->stream, &grid->cells.items[i]);
        fputc('\n', output->stream);
        return;
    }
    measure_columns(grid);
    if (!output->whole_names)
        fit_columns(grid, output->width);
    if (!grid->untitled)
        print_text_row(grid, output, titles);
    for (size_t i = 0; i < grid->cells.count; i += columns)
        print_text_row(grid, output, &grid->cells.items[i]);
}

void grid_print(struct grid *grid, const struct output *output) {
    struct grid_cell *titles = allocate(grid->columns.count, sizeof *titles);
    for (size_t i = 0; i < grid->columns.count; i++)
        titles[i] = (struct grid_cell){.text = grid->columns.items[i].title, .tone = TONE_STRONG};
    if (grid->columns.count)
        print_rows(grid, output, titles);
    free(titles);
    for (size_t i = 0; i < grid->columns.count; i++)
        free(grid->columns.items[i].title);
    for (size_t i = 0; i < grid->cells.count; i++) {
        free(grid->cells.items[i].text);
        free(grid->cells.items[i].note);
    }
    VECTOR_FREE(grid->cells);
    VECTOR_FREE(grid->columns);
    *grid = (struct grid){0};
}
