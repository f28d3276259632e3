// What heads the timer table: which run this is, and its global figures.
#ifndef NESTPROF_VIEWS_TIMERS_HEADER_H
#define NESTPROF_VIEWS_TIMERS_HEADER_H

#include "analysis/timers.h"
#include "views/output.h"

void print_timers_header(const struct output *output, const struct timer_table *table);

#endif
