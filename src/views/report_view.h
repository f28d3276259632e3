// The one screen that says what to look at first.
#ifndef NESTPROF_VIEWS_REPORT_VIEW_H
#define NESTPROF_VIEWS_REPORT_VIEW_H

#include "analysis/findings.h"
#include "views/output.h"

// Shows every row of findings->hottest. `source` is the profile as shell words, for the command
// that the report suggests.
void view_report(const struct output *output, const struct findings *findings, const char *source);

#endif
