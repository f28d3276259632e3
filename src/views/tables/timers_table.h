// The body of the timer table, with the rows that make every level add up.
#ifndef NESTPROF_VIEWS_TABLES_TIMERS_TABLE_H
#define NESTPROF_VIEWS_TABLES_TIMERS_TABLE_H

#include "analysis/engine/listing.h"
#include "views/layout/output.h"

void print_timers_table(const struct output *output, const struct listing *listing);

#endif
