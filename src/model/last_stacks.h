// Where the threads of an unfinished process were when its run directory was read.
#ifndef NESTPROF_MODEL_LAST_STACKS_H
#define NESTPROF_MODEL_LAST_STACKS_H

#include "model/extras.h"

// Files store these numbers.
enum whereabouts {
    FOUND_RUNNING, // by a recent sample
    FOUND_BLOCKED, // by the watcher; the node is a state, or a file below one
    FOUND_STOPPED, // by a signal or a debugger
    FOUND_NOWHERE, // it has not run of late, and no watcher saw it; the node is where it last ran
    // These two say more of the thread before them, which is one of the above.
    FOUND_IN_CALL, // a counted MPI call is open
    FOUND_STAYING, // whenever the thread was seen, its path went through the node
    WHEREABOUTS_COUNT
};

struct last_stack {
    double microseconds; // for how long that has been so, or NAN
    uint32_t thread;
    uint32_t node; // of the samples; NO_ID when there is no stack
    uint32_t whereabouts;
    uint32_t reserved;
};

extern const struct extra_kind last_stack_kind;

#endif
