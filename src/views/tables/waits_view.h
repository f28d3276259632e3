// The budget, and the waits that make it up.
#ifndef NESTPROF_VIEWS_TABLES_WAITS_VIEW_H
#define NESTPROF_VIEWS_TABLES_WAITS_VIEW_H

#include "analysis/parallel/waits.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

void json_budget(struct json *json, const struct budget *budget); // as the field "budget"

// At most `limit` rows, or all for 0.
void view_waits(const struct output *output, const struct waits *waits, size_t limit);

#endif
