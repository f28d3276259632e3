// A tree as a flame graph: one SVG file that is complete without its script.
#ifndef NESTPROF_VIEWS_PICTURES_FLAME_H
#define NESTPROF_VIEWS_PICTURES_FLAME_H

#include "analysis/listings/tree.h"
#include "views/pictures/palette.h"

#include <stdio.h>

struct flame_options {
    // The ranking, with which a search counts what was gathered too; or NULL. It may be cut short.
    const struct listing *functions;
    struct palette palette;
    const char *title;
    struct tree_options tree; // that the listing was made with
    size_t trunk;             // leading rows to fold into one box
    double width;             // in pixels
};

void write_flame(FILE *stream, const struct listing *tree, const struct flame_options *options);

#endif
