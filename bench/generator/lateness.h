// Whom a generated rank waits for.
#ifndef NESTPROF_BENCH_GENERATOR_LATENESS_H
#define NESTPROF_BENCH_GENERATOR_LATENESS_H

#include "job.h"
#include "layout/arena.h"

// Call it once the timers have their times. The sample of timer 1, an MPI_Allreduce, is full, and
// `work` is the tally that leads up to each call. Every MPI_Wait is for the rank before. False if
// the arena has no room.
bool lateness_write(const struct job *job, uint32_t rank, const arena_ref *timers, arena_ref work,
                    uint64_t *random);

#endif
