// What a profile is, and how far it can be trusted.
#ifndef NESTPROF_VIEWS_TABLES_INFO_VIEW_H
#define NESTPROF_VIEWS_TABLES_INFO_VIEW_H

#include "analysis/diagnose/findings.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

void view_info(const struct output *output, const struct findings *findings);

// The lines of the text form, as [{name, value}].
void json_details(struct json *json, const char *key, const struct findings *findings);

// The fields of the run as a whole, without its metrics and counters.
void json_run(struct json *json, const struct findings *findings);

#endif
