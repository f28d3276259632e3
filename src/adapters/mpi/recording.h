// Times calls, and tells the runtime how the job goes. A call that the runtime's timers guessed
// right never leaves this library, because a call between libraries costs as much as the rest.
#ifndef NESTPROF_ADAPTERS_MPI_RECORDING_H
#define NESTPROF_ADAPTERS_MPI_RECORDING_H

#include "adapters/mpi/traffic.h"
#include "runtime/timers/mpi.h"

// Whether the program's MPI is one that we know, which the first recording_begin finds out. Nothing
// else below may be used without it, but for recording_set_level.
extern _Atomic bool recording_is_possible __attribute__((visibility("hidden")));

// NULL for a call that is not counted: when paused, and inside another MPI call.
struct mpi_timer *recording_begin(timer_key key, uintptr_t opener, const char *name);
void recording_end(struct mpi_timer *timer);

INLINE void recording_add(struct mpi_timer *timer, struct traffic traffic) {
    struct arena_mpi_call *sums = &timer->call;
    UNORDERED_SET(sums->messages, sums->messages + traffic.messages);
    UNORDERED_SET(sums->bytes, sums->bytes + traffic.bytes);
    UNORDERED_SET(sums->reductions, sums->reductions + traffic.reductions);
}

// Each may be told twice, by a Fortran wrapper and by the C wrapper inside it.
void recording_job_began(void);
void recording_job_ending(void);
void recording_set_level(int level);

#endif
