// One plot in SVG: its axes, lines and points. Places are in the axes' units, sizes in pixels.
#ifndef NESTPROF_VIEWS_PICTURES_PLOT_H
#define NESTPROF_VIEWS_PICTURES_PLOT_H

#include "views/pictures/axis.h"

#include <stdio.h>

enum {
    PLOT_HEIGHT = 300
};

struct plot {
    FILE *stream;
    double left, width; // with the labels
    const char *name, *title, *x_title, *y_title;
    struct axis x, y;
    bool falls;                    // so that labels lean to the right, away from the line
    double labelled_x, labelled_y; // in pixels, the last label, which the next must not cover
};

struct place {
    double x, y;
};

void plot_begin(struct plot *plot);
void plot_ideal(const struct plot *plot, struct place from, struct place to);
void plot_line(const struct plot *plot, struct place from, struct place to);
void plot_point(struct plot *plot, struct place place, const char *label, const char *tooltip);
void plot_end(const struct plot *plot);

#endif
