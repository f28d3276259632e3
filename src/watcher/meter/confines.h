// What limits the memory of this process, and so of the program that it starts.
#ifndef NESTPROF_WATCHER_METER_CONFINES_H
#define NESTPROF_WATCHER_METER_CONFINES_H

#include "layout/memory_log.h"
#include "watcher/meter/kernel_text.h"

struct confines {
    struct memory_limits limits;
    char *kills_path; // the caller frees it: the nearest file that counts kills, or NULL
};

struct confines confines_find(void);

// The kernel's count of processes that it killed there for want of memory.
uint64_t confines_oom_kills(const struct confines *confines);

#endif
