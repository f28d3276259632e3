// A scaling study, in every output format and as a page.
#ifndef NESTPROF_VIEWS_TABLES_SCALE_VIEW_H
#define NESTPROF_VIEWS_TABLES_SCALE_VIEW_H

#include "analysis/compare/scaling.h"
#include "views/layout/output.h"

void view_scaling(const struct output *output, const struct scaling *scaling);
void write_scaling_page(FILE *stream, const char *title, const struct scaling *scaling);

#endif
