// How the recording of this process image stands. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_CORE_PROCESS_H
#define NESTPROF_RUNTIME_CORE_PROCESS_H

#include "layout/arena.h"

#include <stdbool.h>

// Only life/process.c and attach/recording.c change it.
extern struct process {
    bool in_run;        // even if it has no arena of its own
    bool knows_modules; // the unwinder may be asked about addresses, even with sampling off
    bool attached;      // it is, or has been, recorded from inside: libc's calls pass us by
    int32_t recorded_pid;
} this_process;

// False too in a child of vfork or of a bare clone, which must leave its parent's state alone.
bool process_is_recorded(void);

// The CPU time of this image.
uint64_t process_cpu_ns(void);

// Notes that the process is alive. Needs every signal blocked.
void process_heartbeat(void);

// Needs the lock. `peak_rss` is 0 when it was not measured.
void process_update_figures(uint64_t now, uint64_t peak_rss);

void process_after_fork(void);

#endif
