// The process's resident memory, at little cost. Signal safe, and may change errno.
#ifndef NESTPROF_RUNTIME_SOURCES_CPU_RESIDENT_H
#define NESTPROF_RUNTIME_SOURCES_CPU_RESIDENT_H

#include <stdint.h>

// The latest reading, and what was then true of the process. Zero before the first.
struct resident {
    uint64_t bytes; // 0 when unknown
    uint64_t read_ns, faults, peak_bytes, heap_bytes;
};

// Reads it anew if it is old, or may have changed by more than a few percent.
void resident_refresh(struct resident *resident, uint64_t now_ns, uint64_t heap_bytes);

#endif
