// Keeps the bins of a memory log. Dates are in nanoseconds, and never before the log's latest.
#ifndef NESTPROF_WATCHER_METER_HISTORY_H
#define NESTPROF_WATCHER_METER_HISTORY_H

#include "layout/memory_log.h"

// The time since the previous look is taken to have held the lower of the two levels.
void history_add(struct memory_log *log, uint64_t unix_ns, struct memory_level level);
// Raises the latest bin alone.
void history_add_spike(struct memory_log *log, struct memory_level level);
// A share shrinks unseen as other families map the same pages, so a census corrects the past.
void history_cap_share(struct memory_log *log, uint64_t since_unix_ns, uint32_t share);

#endif
