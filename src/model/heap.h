// What a profile knows of each process's heap, beside the table of its call paths.
#ifndef NESTPROF_MODEL_HEAP_H
#define NESTPROF_MODEL_HEAP_H

#include <stdbool.h>
#include <stdint.h>

// Files store these numbers, so a new one goes last.
enum heap_state {
    HEAP_IS_UNKNOWN, // the thread leads no process, or that left no word of its heap
    HEAP_IS_FINAL,
    HEAP_IS_RUNNING,
    HEAP_IS_CUT_SHORT, // as by a kill, so `resident` may be out of date
    HEAP_IS_A_SUM,     // of several runs
    // The rest say why it was not recorded.
    HEAP_IS_OFF,
    HEAP_HAS_OWN_ALLOCATOR,
    HEAP_HAS_SANITIZER,
    HEAP_HAS_OTHER_TOOL,
    HEAP_WAS_ATTACHED,
    HEAP_HAD_NO_MEMORY,
    HEAP_STATES
};

enum heap_caveat {
    HEAP_MAY_MISS_NEW = 1, // the executable has its own operator new
};

// Part of a thread. All but `leader` is 0 unless the thread is its process's first. Of several
// programs that a process ran in turn, it describes the one with the highest peak.
struct process_heap {
    double began, ended, peak_time; // seconds since the run began, to the microsecond
    double resident;                // bytes, at most; 0 when unknown
    uint32_t leader;                // the number, in the rank, of its process's first thread
    enum heap_state state;
    uint32_t caveats; // enum heap_caveat
};

static inline bool heap_was_recorded(enum heap_state state) {
    return state > HEAP_IS_UNKNOWN && state < HEAP_IS_OFF;
}

#endif
