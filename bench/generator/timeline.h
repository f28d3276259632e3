// The time axis of a generated rank, which is steady and whose bins are all full.
#ifndef NESTPROF_BENCH_GENERATOR_TIMELINE_H
#define NESTPROF_BENCH_GENERATOR_TIMELINE_H

#include "layout/arena.h"

// A tally, and the time of all tallies up to and including it.
struct timed_tally {
    arena_ref tally;
    uint64_t up_to_ns;
};

// Spreads the tallies over the arena's span between MPI's start and its end.
void timeline_write(const struct timed_tally *tallies, size_t count, uint64_t *random);

#endif
