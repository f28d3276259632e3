// Starts the watcher of waits. Where that fails the program runs all the same, and the clocks still
// give the totals.
#ifndef NESTPROF_LAUNCH_PROCESS_WATCHING_H
#define NESTPROF_LAUNCH_PROCESS_WATCHING_H

#include "watcher/watcher.h"

#include <threads.h>

// By the variables that the program is given, which `settings` borrows.
bool watching_is_wanted(struct watcher_settings *settings);

// Zero is a thread that is not running.
struct watcher_thread {
    bool running;
    thrd_t handle;
    sem_t stop;
    struct watcher_settings settings;
};

// Watches the caller's descendants. As a thread it has an ancestor's rights, and a slow look cannot
// hold up a signal for the program.
void watcher_thread_start(struct watcher_thread *thread, const struct watcher_settings *settings);
void watcher_thread_stop(struct watcher_thread *thread);

// For a caller that is about to become the program: leaves a process, which is no child of the
// caller's, to watch it and its descendants until they have ended.
void watcher_detach(const struct watcher_settings *settings);

// For a parent that records itself. Leaves a process, which is no child of the parent's, to watch
// it, and prints that process's id. It ends once standard input has, and has then saved its file.
bool watcher_serve_parent(const char *directory, const char *run_id);

// Whether a detached watcher that this process has adopted is still there.
bool watcher_is_among_children(void);

#endif
