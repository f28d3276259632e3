// What the SVG pictures have in common. Lengths are in pixels, and text may hold any bytes.
#ifndef NESTPROF_VIEWS_PICTURES_SVG_H
#define NESTPROF_VIEWS_PICTURES_SVG_H

#include "analysis/engine/listing.h"

#include <stdio.h>

#define SVG_PROLOG "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
#define SVG_NAMESPACE "http://www.w3.org/2000/svg"
#define INK "#1c2128"
#define FAINT_INK "#59636e"

enum {
    SVG_MARGIN = 16,
    SVG_HEADING_HEIGHT = 62,
    SVG_SEARCH_ROOM = 240 // beside the title, for the script's search field
};

// Markup that is kept in memory, as when its size must be written ahead of it.
struct svg_draft {
    FILE *stream;
    char *text;
    size_t size;
};

void svg_draft_open(struct svg_draft *draft);
char *svg_draft_close(struct svg_draft *draft); // the caller frees the text

void svg_text(FILE *stream, double x, double y, const char *attributes, const char *text);
void svg_lines(FILE *stream, const char *tag, const char *lines);
void svg_tooltip(FILE *stream, const char *lines);
void svg_heading(FILE *stream, const char *title, const struct listing *listing, double room);

// The explanation and then the listing's warnings, wrapped, from `top` down. Returns their bottom.
double svg_notes(FILE *stream, const char *explanation, const struct listing *listing, double top,
                 double room);
// The script of the search, and then the parts, which end with NULL.
void svg_script(FILE *stream, const char *const *parts);

#endif
