// The phases and changes of a run, as text and as JSON.
#ifndef NESTPROF_VIEWS_TABLES_CHANGES_VIEW_H
#define NESTPROF_VIEWS_TABLES_CHANGES_VIEW_H

#include "analysis/timeline/changes.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

void print_run_changes(const struct output *output, const struct changes *changes);
void json_run_changes(struct json *json, const struct changes *changes); // "phases" and "changes"

#endif
