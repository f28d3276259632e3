// Shows who waits for whom, as a part of `messages`.
#ifndef NESTPROF_VIEWS_TABLES_LATENESS_VIEW_H
#define NESTPROF_VIEWS_TABLES_LATENESS_VIEW_H

#include "analysis/parallel/lateness.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

// A `limit` of 0 gives all rows. The second writes members of an object that is open.
void print_lateness(const struct output *output, const struct lateness *lateness, size_t limit);
void json_lateness(struct json *json, const struct lateness *lateness, size_t limit);

#endif
