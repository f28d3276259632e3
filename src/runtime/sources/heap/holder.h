// Finds the heap's tally for the place from which the program called the runtime. Signal safe.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_HOLDER_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_HOLDER_H

#include "runtime/core/source.h"

extern const struct source heap_source;

// Call within a turn of that source. NULL when the arena has no room. It takes under 1 KB of the
// caller's stack on any thread that has a state.
struct arena_tally *holder_of_caller(void);

#endif
