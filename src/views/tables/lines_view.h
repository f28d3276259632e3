// Annotated source.
#ifndef NESTPROF_VIEWS_TABLES_LINES_VIEW_H
#define NESTPROF_VIEWS_TABLES_LINES_VIEW_H

#include "analysis/listings/lines.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

void view_lines(const struct output *output, const struct annotation *annotation);

// For the page: {warnings, functions: [{id, files: [{file, lines: [{line, self, total, text}]}]}]}
void json_annotation(struct json *json, const char *key, const struct annotation *annotation);

#endif
