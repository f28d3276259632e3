// Writes one rank's arena. The runtime's state is global, so call it once in a process.
#ifndef NESTPROF_BENCH_GENERATOR_RANK_H
#define NESTPROF_BENCH_GENERATOR_RANK_H

#include "job.h"

struct rank_totals {
    uint64_t samples, cpu_ns, late_ns, mpi_ns;
};

// Exits with a message if the arena has no room.
struct rank_totals rank_write(const struct job *job, uint32_t rank);

#endif
