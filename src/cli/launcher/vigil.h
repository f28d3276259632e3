// A process that waits, or is not sampled, gives no sign of life, and SIGKILL leaves it no time to
// note its end. So the launcher notes for it, for as long as the launcher itself lives.
#ifndef NESTPROF_CLI_LAUNCHER_VIGIL_H
#define NESTPROF_CLI_LAUNCHER_VIGIL_H

#include "formats/rundir/launch_record.h"

#include <signal.h>

// Borrows the directory and the record.
struct vigil {
    const char *directory;
    const struct launch_record *record;
    uint64_t started_ns, due_ns;
    bool over_snapshots;
};

struct vigil vigil_begin(const char *directory, const struct launch_record *record);

// As sigtimedwait, but it also fails whenever it has had a note to make. `vigil` may be NULL.
int vigil_await_signal(struct vigil *vigil, const sigset_t *set, siginfo_t *signal,
                       uint64_t longest_ns);

#endif
