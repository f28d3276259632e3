// How the launcher configures the runtime, and how a run directory's files are named.
#ifndef NESTPROF_LAYOUT_RUN_H
#define NESTPROF_LAYOUT_RUN_H

#include <stdint.h>
#include <stdlib.h>

// Put in LD_PRELOAD by absolute path, or by this name with its folder in LD_LIBRARY_PATH where
// the path holds a space or a colon.
#define RUN_LIBRARY "libnestprof.so"
// Beside it: an empty library that answers to the name which programs needed before it had a
// version. Without it the loader would fail, or find such a program a second runtime.
#define RUN_UNVERSIONED_LIBRARY "nestprof/libnestprof.so"

// The runtime does nothing unless both of these are set. It passes every variable that starts
// with RUN_ENV_PREFIX, and its own preloading, on to children that clear their environment.
#define RUN_ENV_PREFIX "NESTPROF_"
#define RUN_ENV_DIRECTORY "NESTPROF_RUN_DIR" // absolute; the launcher makes it
#define RUN_ENV_ID "NESTPROF_RUN_ID" // up to 63 bytes; readers take only arenas that carry it

#define RUN_ENV_RATE "NESTPROF_RATE"           // samples a second, from 1 to RUN_MAX_RATE
#define RUN_ENV_CLOCK "NESTPROF_CLOCK"         // "cpu" (the default) or "wall"
#define RUN_ENV_PAUSED "NESTPROF_PAUSED"       // "1": start with sampling paused
#define RUN_ENV_NO_SAMPLE "NESTPROF_NO_SAMPLE" // "1": take no samples
#define RUN_ENV_NO_PYTHON "NESTPROF_NO_PYTHON" // "1": native frames only
#define RUN_ENV_NO_HEAP "NESTPROF_NO_HEAP"     // "1": do not record the heap
#define RUN_ENV_BACKING "NESTPROF_BACKING"     // "file" or "snapshot"; else by the filesystem

// A date in nanoseconds since 1970, before which nothing is sampled.
#define RUN_ENV_DELAY_UNTIL "NESTPROF_DELAY_UNTIL"

#define RUN_ENV_TIMER_CLOCK "NESTPROF_TIMER_CLOCK" // "monotonic": not the CPU's counter

// The least time between two snapshots. `value` is the variable's, or NULL.
#define RUN_ENV_SNAPSHOT_MS "NESTPROF_SNAPSHOT_MS"
static inline uint64_t run_snapshot_interval_ns(const char *value) {
    long ms = value && *value ? strtol(value, NULL, 10) : 0;
    return (uint64_t)(ms > 0 && ms <= INT32_MAX ? ms : 30000) * 1000000;
}

// Set by a user to record a linked program without a launcher: the run directory, less its ".d".
#define RUN_ENV_OUTPUT "NESTPROF_OUTPUT"

// Set by the runtime across exec: "PID:NANOSECONDS", the CPU time that earlier images recorded.
#define RUN_ENV_CPU_SPENT "NESTPROF_CPU_SPENT"

// Set by a runtime that is not in front of libc, such as libnestprof.a: marks the process image
// that it records.
#define RUN_ENV_CLAIMED_IMAGE "NESTPROF_CLAIMED_IMAGE"

enum {
    RUN_DEFAULT_RATE = 250,
    RUN_MAX_RATE = 10000,
};

// An arena is HOST-PID-START-NAMESPACE.arena, where START is the header's start_unix_ns. Readers go
// by the suffix and the header, never by the rest of the name.
#define RUN_ARENA_SUFFIX ".arena"

// A file for each of a script's short commands would cost more than the commands do. So where
// arenas are mapped, the first image on a host also makes HOST-RUNID.pool, and each later one
// starts in a slot appended to that. A slot is an arena like any other, but holds only a command
// and threads. An image that needs more copies its slot to a file of its own, and goes on there:
// readers ignore a slot when such a file has the same host, namespace, pid and start. A slot that
// was claimed but never used has no magic number.
#define RUN_POOL_SUFFIX ".pool"

enum {
    RUN_SLOT_SIZE = 1024 // divides every page and disk block, so a slot is never appended in part
};

// Appended to an arena's name while a snapshot is being written. Readers ignore such files.
#define RUN_PARTIAL_SUFFIX ".partial"

#endif
