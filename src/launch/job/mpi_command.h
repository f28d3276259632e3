// Finds the ranks' programs in a command that calls mpirun, mpiexec or srun.
#ifndef NESTPROF_LAUNCH_JOB_MPI_COMMAND_H
#define NESTPROF_LAUNCH_JOB_MPI_COMMAND_H

#include <stdbool.h>

// Each takes a place in a list of words that ends with NULL, and returns a place in it or NULL.
const char *const *mpi_command_launcher(const char *const *words);
// `before` is the launcher, or the ":" that starts another program of the job.
const char *const *mpi_command_program(const char *const *before);

// Whether `path` is a script that seems to call a launcher.
bool mpi_command_in_script(const char *path);

#endif
