// Colours for the libraries of a listing: the costliest get one each, and the others share grey.
#ifndef NESTPROF_VIEWS_PICTURES_PALETTE_H
#define NESTPROF_VIEWS_PICTURES_PALETTE_H

#include "analysis/engine/listing.h"

#include <stdio.h>

#define NEUTRAL_COLOUR "#eceef0"

enum {
    PALETTE_SIZE = 7
};

struct palette {
    const char *families[PALETTE_SIZE]; // libraries or kinds of row; borrowed from the listing
    size_t count;
    bool has_others;
};

struct palette palette_for(const struct listing *listing);
const char *palette_colour(const struct palette *palette, const struct label *label);

// As SVG, from `top` down. Returns its bottom.
double palette_legend(FILE *stream, const struct palette *palette, double top, double room);

#endif
