// A table for people: aligned to fit the terminal, or Markdown. Zero is the empty grid.
#ifndef NESTPROF_VIEWS_LAYOUT_GRID_H
#define NESTPROF_VIEWS_LAYOUT_GRID_H

#include "base/vector.h"
#include "views/layout/prose.h"

enum grid_style {
    GRID_NUMBER,       // aligned right
    GRID_MINOR_NUMBER, // dropped, the last first, when names would get too little room
    GRID_TEXT,
    GRID_MINOR_TEXT,
    GRID_NAME, // shortened to the room that is left; at most one column
};

struct grid_column {
    char *title; // printable
    enum grid_style style;
    size_t width;
    bool dropped;
};

struct grid_cell {
    char *text;   // printable
    char *note;   // after a name, or NULL
    size_t depth; // levels of indentation
    enum tone tone;
};

struct grid {
    VECTOR(struct grid_column) columns;
    VECTOR(struct grid_cell) cells;
    size_t margin;
    bool untitled; // no line of titles in text
    bool titles_known;
};

// Add a row by adding its cells, then ending it. The first row declares the columns.
struct grid_cell *grid_add(struct grid *grid, const char *title, enum grid_style style,
                           const char *text);
void grid_end_row(struct grid *grid);
void grid_note(struct grid_cell *cell, const char *format, ...) PRINTF_LIKE(2);

void grid_print(struct grid *grid, const struct output *output); // and frees it

#endif
