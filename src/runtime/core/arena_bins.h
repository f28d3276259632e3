// The time axis of this process image's arena. Using it may take the runtime's lock.
#ifndef NESTPROF_RUNTIME_CORE_ARENA_BINS_H
#define NESTPROF_RUNTIME_CORE_ARENA_BINS_H

#include "runtime/core/bins.h"

// Once for each arena. It appends nothing yet.
struct bins arena_bins(void);

#endif
