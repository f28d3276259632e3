// The body of the timer table, with the rows that make every level add up.
#ifndef NESTPROF_VIEWS_TIMERS_TABLE_H
#define NESTPROF_VIEWS_TIMERS_TABLE_H

#include "analysis/listing.h"
#include "views/output.h"

void print_timers_table(const struct output *output, const struct listing *listing);

#endif
