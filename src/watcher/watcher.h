// Samples where the threads of a run are blocked, from outside their processes. It only reads:
// /proc, and their memory. So it neither wakes them nor shows in them. One at a time in a process.
#ifndef NESTPROF_WATCHER_WATCHER_H
#define NESTPROF_WATCHER_WATCHER_H

#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct watcher_settings {
    const char *directory, *run_id;
    pid_t root; // is watched with its descendants; of the watcher's own process, only those
    uint64_t first_look_unix_ns; // or 0
};

// Returns when `stop` is posted, or when no process is left. Changes how the calling thread is
// scheduled.
void watcher_run(const struct watcher_settings *settings, sem_t *stop);

#endif
