// The verdict on a parallel run, in every output format.
#ifndef NESTPROF_VIEWS_TABLES_RANKS_VIEW_H
#define NESTPROF_VIEWS_TABLES_RANKS_VIEW_H

#include "analysis/parallel/balance.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

// With more ranks than `limit` (0 for none), people get their distribution and its extremes.
void view_ranks(const struct output *output, const struct balance *balance, size_t limit);

void json_balance(struct json *json, const struct balance *balance); // the fields alone

#endif
