// A process that waits, or is not sampled, gives no sign of life, and SIGKILL leaves it no time to
// note its end. So the launcher notes for it, for as long as the launcher itself lives.
#ifndef NESTPROF_LAUNCH_PROCESS_LIFE_WATCH_H
#define NESTPROF_LAUNCH_PROCESS_LIFE_WATCH_H

#include "rundir/files/launch_record.h"

#include <signal.h>

// Borrows the directory and the record.
struct life_watch {
    const char *directory;
    const struct launch_record *record;
    uint64_t started_ns, due_ns;
    uint64_t spent_ns; // CPU time of the notes so far
    bool over_snapshots;
};

struct life_watch life_watch_begin(const char *directory, const struct launch_record *record);

// As sigtimedwait, but it also fails whenever it has had a note to make. `watch` may be NULL.
int life_watch_await_signal(struct life_watch *watch, const sigset_t *set, siginfo_t *signal,
                            uint64_t longest_ns);

#endif
