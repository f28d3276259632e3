// The colours of flame graphs: the costliest libraries get one each, and the others share grey.
#ifndef NESTPROF_VIEWS_PICTURES_PALETTE_H
#define NESTPROF_VIEWS_PICTURES_PALETTE_H

#include "analysis/engine/listing.h"

#include <stdio.h>

#define NEUTRAL_COLOUR "#cfd3d9"
#define PALETTE_SIZE 8

struct palette {
    struct swatch {
        const char *family; // a library or a kind of row; borrowed from the listing
        const char *colour;
    } swatches[PALETTE_SIZE + 2]; // with MPI's; the last in use is for all the rest
    size_t count;
    bool by_kind;
};

// Takes the whole ranking, so that pictures agree whatever part of it they show.
struct palette palette_for(const struct listing *ranking, bool by_kind);
size_t palette_swatch(const struct palette *palette, const struct label *label);

// As SVG, from `top` down. Returns its bottom.
double palette_legend(FILE *stream, const struct palette *palette, double top, double room);

#endif
