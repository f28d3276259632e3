// Times calls, and tells the runtime how the job goes.
#ifndef NESTPROF_ADAPTERS_MPI_RECORDING_H
#define NESTPROF_ADAPTERS_MPI_RECORDING_H

#include "adapters/mpi/traffic.h"
#include "runtime/api/fast_path.h"
#include "runtime/api/mpi_job.h"

// Whether the program's MPI is one that we know, which the first recording_begin finds out. Nothing
// else below may be used without it, but for recording_set_level.
extern _Atomic bool recording_is_possible __attribute__((visibility("hidden")));

// Whether this very process is between MPI_Init and MPI_Finalize, with an arena. Records from
// nestprof_private_mpi_record may be touched only while this holds: a forked child has none.
extern _Atomic bool recording_has_world __attribute__((visibility("hidden")));

// NULL for a call that is not counted: when paused, and inside another MPI call.
struct library_call *recording_begin(timer_key key, uintptr_t opener, const char *name);
void recording_end(struct library_call *timer);

INLINE void recording_add(struct library_call *timer, struct traffic traffic) {
    struct arena_mpi_call *sums = &timer->stored;
    UNORDERED_SET(sums->messages, sums->messages + traffic.messages);
    UNORDERED_SET(sums->bytes, sums->bytes + traffic.bytes);
    UNORDERED_SET(sums->reductions, sums->reductions + traffic.reductions);
}

// Each may be told twice, by a Fortran wrapper and by the C wrapper inside it.
void recording_job_began(void);
void recording_job_ending(void);
void recording_leave_world(void); // a session may go on, but there is no world to ask about
void recording_set_level(int level);

#endif
