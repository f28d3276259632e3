// Adds up meters' logs, moment by moment.
#ifndef NESTPROF_RUNDIR_FACTS_MEMORY_SUM_H
#define NESTPROF_RUNDIR_FACTS_MEMORY_SUM_H

#include "layout/memory_log.h"

struct memory_sum {
    double peak, doubt; // bytes; the second is how much more it may have been
    uint64_t peak_unix_ns;
};

// Over the dates from `since` on. The logs are sound, not none, and those of a host are together.
struct memory_sum memory_sum_of(const struct memory_log *logs, size_t count,
                                uint64_t since_unix_ns);

#endif
