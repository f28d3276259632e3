// This process's place in an MPI job: first as the environment tells it, then as MPI does.
#ifndef NESTPROF_RUNTIME_CORE_JOB_H
#define NESTPROF_RUNTIME_CORE_JOB_H

#include "layout/arena.h"

#include <stdbool.h>

// For the MPI shim. They do nothing in a process that is not recorded, and keep errno.

// As MPI_Init returns, with the rank in MPI_COMM_WORLD and its size.
void job_mpi_began(int rank, int size);
// As MPI_Finalize is entered.
void job_mpi_ending(void);
// For MPI_Pcontrol: pauses or resumes sampling, and adds up the time paused.
void job_mpi_paused(bool paused);
// As MPI_Abort is entered: records the reason, and saves the snapshot.
void job_mpi_aborting(int code);

// For the runtime.

// Looks at the environment and the executable, once, before the first arena. Not signal safe.
void job_start(void);
// Whether this process is a launcher or one of its daemons, which must get no signal of ours.
bool job_in_launcher(void);
// Fills in a new arena's header. A forked child stays in its parent's rank. Signal safe.
void job_describe(struct arena_header *header);

#endif
