// Finds the processes that descend from one, and their threads.
#ifndef NESTPROF_WATCHER_FAMILY_H
#define NESTPROF_WATCHER_FAMILY_H

#include "watcher/process.h"

struct family {
    pid_t root;
    VECTOR(struct watched_process) processes;
    int load_file;   // /proc/loadavg
    long newest_pid; // on the host, at the last search
};

struct family family_of(pid_t root);

// Whether any thread or process has started on the host since the last call. Cheap.
bool family_may_have_grown(struct family *family);

// A process that was found stays, though its parent has ended.
void family_search(struct family *family, uint64_t now_ns);

void family_drop_ended(struct family *family);
void family_free(struct family *family);

#endif
