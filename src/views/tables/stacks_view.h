#ifndef NESTPROF_VIEWS_TABLES_STACKS_VIEW_H
#define NESTPROF_VIEWS_TABLES_STACKS_VIEW_H

#include "analysis/parallel/standings.h"
#include "views/layout/output.h"
#include "views/layout/records.h"

// `limit` is the most groups, or 0. People see the stacks of idle helpers only with `helpers`.
void view_stacks(const struct output *output, const struct standings *standings, size_t limit,
                 bool helpers);

// For the page: the first `limit` groups in words, without idle helpers.
void json_standings(struct json *json, const struct standings *standings, size_t limit);

#endif
