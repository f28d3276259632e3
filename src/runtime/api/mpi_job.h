// What the MPI shim tells of the job. These do nothing in a process that is not recorded, and keep
// errno.
#ifndef NESTPROF_RUNTIME_API_MPI_JOB_H
#define NESTPROF_RUNTIME_API_MPI_JOB_H

#include "layout/arena.h"

#pragma GCC visibility push(default)

// As MPI_Init returns, with the rank in MPI_COMM_WORLD and its size.
void nestprof_private_mpi_began(int rank, int size);
// Appends a record of up to 8 KB, all 0 but for its start, which never moves. NULL without room.
void *nestprof_private_mpi_record(enum arena_kind kind, size_t size);
// As MPI_Finalize is entered.
void nestprof_private_mpi_ending(void);
// For MPI_Pcontrol: pauses or resumes sampling, and adds up the time paused.
void nestprof_private_mpi_paused(bool paused);
// As MPI_Abort is entered: records the reason, and saves the snapshot.
void nestprof_private_mpi_aborting(int code);

#pragma GCC visibility pop

#endif
