// What heads the timer table: which run this is, and its global figures.
#ifndef NESTPROF_VIEWS_TABLES_TIMERS_HEADER_H
#define NESTPROF_VIEWS_TABLES_TIMERS_HEADER_H

#include "analysis/listings/timers.h"
#include "views/layout/output.h"

void print_timers_header(const struct output *output, const struct timer_table *table);

#endif
