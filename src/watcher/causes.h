// Tells from a blocked thread's system call what it waits for.
#ifndef NESTPROF_WATCHER_CAUSES_H
#define NESTPROF_WATCHER_CAUSES_H

#include "layout/waits.h"
#include "watcher/task.h"

#include <limits.h>

struct cause {
    enum arena_state kind;
    uint64_t request;    // bytes; 0 when unknown
    char path[PATH_MAX]; // "" when there is none
};

// Reads the process's memory. What it finds holds only if the thread is still in the call after.
void cause_of_call(const struct task *task, const struct call *call, struct cause *cause);

#endif
