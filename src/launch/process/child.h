// Runs the program so that neither it nor the shell can tell that a launcher stands between them.
#ifndef NESTPROF_LAUNCH_PROCESS_CHILD_H
#define NESTPROF_LAUNCH_PROCESS_CHILD_H

#include "launch/process/destination.h"
#include "launch/process/life_watch.h"
#include "launch/process/watching.h"
#include "rundir/files/launch_record.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

// What the launcher changed in itself, and gives back to the program.
struct inheritance {
    sigset_t mask;
    struct sigaction on_child;
};

struct child_outcome {
    pid_t pid;
    int status; // as from wait
    uint64_t wall_ns;
    uint64_t cpu_ns;      // with every descendant that has ended
    uint64_t peak_memory; // bytes, in the largest of them
    uint64_t context_switches, page_faults;
    bool outlived; // by descendants that are still running
};

// Call before opening any file. From here on every signal is blocked, so none interrupts the
// packing, and no file of ours can take the place of a closed standard descriptor.
struct inheritance child_prepare(void);

// Runs `path` to its end, passing signals on. Returns 0, or the errno that kept it from starting.
// Once it has started, the descriptors that it inherited are its alone. `watch` and `watching` may
// be NULL.
int child_run(const char *path, const char *const *words, const struct inheritance *inheritance,
              const struct destination *destination, struct life_watch *watch,
              struct watching *watching, struct child_outcome *outcome);

void child_outcome_record(const struct child_outcome *outcome, struct launch_record *record);

// Replaces this process with the program. Returns only the errno of a failure.
int child_exec(const char *path, const char *const *words, const struct inheritance *inheritance);

// Dies of the signal that killed the program; otherwise returns its exit status.
int child_imitate_ending(int status);

#endif
