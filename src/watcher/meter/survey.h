// Fills a ledger from /proc.
#ifndef NESTPROF_WATCHER_METER_SURVEY_H
#define NESTPROF_WATCHER_METER_SURVEY_H

#include "watcher/meter/ledger.h"

// Opens accounts for the descendants of those that it has, and for the caller's own if `of_caller`.
void survey_search(struct ledger *ledger, bool of_caller);

// Enters every account, and closes those of processes that have ended. Returns whether any had.
bool survey_look(struct ledger *ledger);

// Takes time in proportion to the memory. Returns whether it could read every process.
bool survey_census(struct ledger *ledger);

#endif
