// Speed-up, efficiency and throughput of a scaling study, side by side in SVG.
#ifndef NESTPROF_VIEWS_PICTURES_SCALING_PLOT_H
#define NESTPROF_VIEWS_PICTURES_SCALING_PLOT_H

#include "analysis/compare/scaling.h"

#include <stdio.h>

// A file of its own, with a title, the findings and the warnings.
void write_scaling_svg(FILE *stream, const char *title, const struct scaling *scaling);

// The plots alone, with classes for a page to colour. The caller frees the text.
char *scaling_plots_for_page(const struct scaling *scaling);

#endif
