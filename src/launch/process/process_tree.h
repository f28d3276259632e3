// What /proc tells of other processes on this host.
#ifndef NESTPROF_LAUNCH_PROCESS_PROCESS_TREE_H
#define NESTPROF_LAUNCH_PROCESS_PROCESS_TREE_H

#include <stdbool.h>
#include <sys/types.h>

struct process_status {
    char state; // as in ps; 0 when the process is gone
    pid_t parent;
};

struct process_status process_status_of(pid_t pid);

// Whether a thread of the process or of a descendant is running, or waiting for a disk, right now.
bool process_tree_is_busy(pid_t pid);

#endif
