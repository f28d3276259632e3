// The meters' logs in a run directory: see layout/memory_log.h.
#ifndef NESTPROF_RUNDIR_FILES_MEMORY_LOGS_H
#define NESTPROF_RUNDIR_FILES_MEMORY_LOGS_H

#include "layout/memory_log.h"
#include "rundir/files/inventory.h"

struct memory_logs {
    VECTOR(struct memory_log) list; // by host, and then by start
    size_t damaged;                 // and left out
};

uint64_t memory_log_process_key(const struct memory_log *log, int32_t pid); // as process_key

// Those of the inventory's run.
struct memory_logs memory_logs_read(const struct inventory *inventory);
void memory_logs_free(struct memory_logs *logs);

#endif
