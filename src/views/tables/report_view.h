// The one screen that says what to look at first.
#ifndef NESTPROF_VIEWS_TABLES_REPORT_VIEW_H
#define NESTPROF_VIEWS_TABLES_REPORT_VIEW_H

#include "analysis/diagnose/findings.h"
#include "views/layout/output.h"

struct report_options {
    const char *source; // the profile as shell words, for the command that the report suggests
    bool rows_chosen;   // by the user, so that people see them all, and not just the first few
};

void view_report(const struct output *output, const struct findings *findings,
                 const struct report_options *options);

#endif
