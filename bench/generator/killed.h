// Turns the end of a generated rank into a kill.
#ifndef NESTPROF_BENCH_GENERATOR_KILLED_H
#define NESTPROF_BENCH_GENERATOR_KILLED_H

#include "layout/timers.h"

// Once the arena has its end. The rank has been at the stack of `tally` for two minutes, and inside
// the tally's timer if that is an MPI call. False when there is no room.
bool killed_write(arena_ref tally);

#endif
