// A scaling study, in every output format.
#ifndef NESTPROF_VIEWS_TABLES_SCALE_VIEW_H
#define NESTPROF_VIEWS_TABLES_SCALE_VIEW_H

#include "analysis/compare/scaling.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

void view_scaling(const struct output *output, const struct scaling *scaling);
void json_scaling(struct json *json, const struct scaling *scaling);

#endif
