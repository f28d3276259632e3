// The module that makes a team of an MPI job's processes. It alone links with MPI, so that nestprof
// runs where there is none.
#ifndef NESTPROF_PACK_MPI_TEAM_MPI_TEAM_H
#define NESTPROF_PACK_MPI_TEAM_MPI_TEAM_H

#include "base/team.h"

#define MPI_TEAM_MODULE "nestprof/mpi-team.so" // under the folder of our libraries
#define MPI_TEAM_JOIN "nestprof_join_mpi_team"

// Starts MPI, which team_leave ends. NULL if that fails.
typedef struct team *mpi_team_joiner(void);

#endif
