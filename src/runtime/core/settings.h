// The launcher's settings, copied once because the program may change its environment.
#ifndef NESTPROF_RUNTIME_CORE_SETTINGS_H
#define NESTPROF_RUNTIME_CORE_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/auxv.h>

enum backing {
    BACKING_AUTOMATIC,
    BACKING_FILE,
    BACKING_SNAPSHOT
};

struct settings {
    const char *directory;
    char run_id[64];
    uint32_t rate; // samples a second
    bool sample, no_python, no_heap, wall_clock, monotonic_timers;
    _Atomic bool paused; // changes with sampler_set_paused
    enum backing backing;
    uint64_t snapshot_interval_ns;
    uint64_t delayed_until_ns; // on CLOCK_MONOTONIC, or 0
    // Until the sampler has seen that moment pass, only the time since then counts, and only as
    // wall time. So a process that sleeps through it need not be woken.
    _Atomic bool delaying;
    uint64_t cpu_spent_ns; // what earlier images of this process recorded, or a delay left out
};

extern struct settings settings;

// A setuid or setgid program must not write where its caller's variables say.
static inline bool settings_are_untrusted(void) {
    return getauxval(AT_SECURE) != 0;
}

// False when this process is not part of a run.
bool settings_read(void);

#endif
