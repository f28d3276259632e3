// A comparison, in every output format.
#ifndef NESTPROF_VIEWS_TABLES_DIFF_VIEW_H
#define NESTPROF_VIEWS_TABLES_DIFF_VIEW_H

#include "analysis/compare/diff.h"
#include "views/layout/output.h"
#include "views/layout/records.h"

// `timers` is the same runs by their timers, beside a comparison of samples; or NULL.
void view_diff(const struct output *output, const struct diff *diff, const struct diff *timers);

record_writer write_change;
void json_diff(struct json *json, const struct diff *diff, const struct diff *timers,
               record_writer *write);
void json_changes(struct json *json, const char *key, const struct diff *diff,
                  record_writer *write);

#endif
