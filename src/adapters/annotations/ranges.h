// The ranges that a thread has open, as timers. Ranges may cross: what outlasts the range that it
// began in goes on one level up. An end without a begin is ignored. errno is left alone.
#ifndef NESTPROF_ADAPTERS_ANNOTATIONS_RANGES_H
#define NESTPROF_ADAPTERS_ANNOTATIONS_RANGES_H

#include "nestprof.h"

#include <stdint.h>

enum range_kind {
    RANGE_KOKKOS_REGION,
    RANGE_KOKKOS_KERNEL,
    RANGE_KOKKOS_SECTION,
    RANGE_NVTX_PUSHED,
    RANGE_NVTX_STARTED,
};

// A pop ends the thread's innermost range of the same kind and domain.
void range_push(enum range_kind kind, uint64_t domain, nestprof_timer timer);
void range_pop(enum range_kind kind, uint64_t domain);

// These are known by their id, and any thread may end one.
void range_start(enum range_kind kind, uint64_t id, nestprof_timer timer);
void range_end(enum range_kind kind, uint64_t id);

#endif
