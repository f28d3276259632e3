// What the system call that a sample met was about.
#ifndef NESTPROF_RUNTIME_SOURCES_CPU_CALLS_H
#define NESTPROF_RUNTIME_SOURCES_CPU_CALLS_H

#include "cpu.h"
#include "layout/arena.h"

struct call_meaning {
    enum arena_state on_cpu, off_cpu; // of the time in it
};

// Sets the share's file and request size, if the call has a file or, `with_pipes`, any descriptor.
// Needs every signal blocked, and not the lock. May change errno.
struct call_meaning calls_explain(const struct cpu_call *call, bool with_pipes,
                                  struct arena_share *share);

#endif
