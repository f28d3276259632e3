// The nested timer table, in every output format.
#ifndef NESTPROF_VIEWS_TABLES_TIMERS_VIEW_H
#define NESTPROF_VIEWS_TABLES_TIMERS_VIEW_H

#include "analysis/listings/timers.h"
#include "views/layout/output.h"
#include "views/layout/records.h"

record_writer write_global_figure;

void view_timers(const struct output *output, const struct timer_table *table);

#endif
