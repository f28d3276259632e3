// Logs the resident memory of a family of processes, from outside: see layout/memory_log.h.
#ifndef NESTPROF_WATCHER_METER_METER_H
#define NESTPROF_WATCHER_METER_METER_H

#include <semaphore.h>
#include <stdbool.h>
#include <sys/types.h>

#define WATCHER_NAME "nestprof-waits" // of the process that watches and meters one rank

struct meter_settings {
    char *path; // from meter_make_log
    const char *run_id;
    pid_t root;     // is measured with its descendants; of the meter's own process, only those
    bool has_peers; // other meters of the run may be on this host
};

// Call it before the program starts, so that no file appears after the run has been cleared away.
// Returns the path, which the caller frees, or NULL.
char *meter_make_log(const char *directory);

// Returns when `stop` is posted, or when no process is left.
void meter_run(const struct meter_settings *settings, sem_t *stop);

#endif
