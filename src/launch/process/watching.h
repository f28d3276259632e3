// Starts the watcher of waits and the meter of memory. Where that fails the program runs all the
// same, and the clocks still give the totals.
#ifndef NESTPROF_LAUNCH_PROCESS_WATCHING_H
#define NESTPROF_LAUNCH_PROCESS_WATCHING_H

#include "watcher/meter/meter.h"
#include "watcher/watcher.h"

#include <threads.h>

// Zero is a thread that is not running.
struct watcher_thread {
    bool running;
    thrd_t handle;
    sem_t stop;
};

// Zero watches nothing.
struct watching {
    bool wants_waits;
    struct watcher_settings waits;
    struct meter_settings memory; // owns its path, without which there is no meter
    struct watcher_thread waits_thread, memory_thread;
};

// By the variables that the program is given, which it borrows. `in_job`: the caller is one rank.
struct watching watching_prepare(bool in_job);
void watching_free(struct watching *watching);

// Watches the caller's descendants. Threads have an ancestor's rights, and a slow look cannot hold
// up a signal for the program.
void watching_start(struct watching *watching);
void watching_stop(struct watching *watching);

// For a caller that is about to become the program: leaves a process, which is no child of the
// caller's, to watch it and its descendants until they have ended.
void watching_detach(struct watching *watching);

// For a parent that records itself. Leaves a process, which is no child of the parent's, to watch
// it, and prints that process's id. It ends once standard input has, and has then saved its file.
bool watcher_serve_parent(const char *directory, const char *run_id);

// Whether a detached watcher that this process has adopted is still there.
bool watcher_is_among_children(void);

#endif
