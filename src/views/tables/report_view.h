// The one screen that says what to look at first.
#ifndef NESTPROF_VIEWS_TABLES_REPORT_VIEW_H
#define NESTPROF_VIEWS_TABLES_REPORT_VIEW_H

#include "analysis/diagnose/findings.h"
#include "views/layout/output.h"

// Shows every row of findings->hottest. `source` is the profile as shell words, for the command
// that the report suggests.
void view_report(const struct output *output, const struct findings *findings, const char *source);

#endif
