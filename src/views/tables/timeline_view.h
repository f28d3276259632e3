// A run's course: charts for people, and its bins for programs.
#ifndef NESTPROF_VIEWS_TABLES_TIMELINE_VIEW_H
#define NESTPROF_VIEWS_TABLES_TIMELINE_VIEW_H

#include "analysis/timeline/changes.h"
#include "views/layout/output.h"

// With at most `limit` functions, or all the leading ones for 0.
void view_timeline(const struct output *output, const struct course *course,
                   const struct changes *changes, size_t limit);

#endif
