// `nestprof run mpirun`: how the run reaches ranks on other hosts. Hydra and srun pass the whole
// environment. Open MPI passes only OMPI_*, and each of its ways to add more conflicts with the
// user's -x or mca_base_env_list. So it is told to start ranks through `nestprof run --`, which
// finds the settings in copies that have the prefix.
#ifndef NESTPROF_LAUNCH_JOB_REMOTE_H
#define NESTPROF_LAUNCH_JOB_REMOTE_H

#include "base/error.h"

// Call once the settings and LD_PRELOAD are in this process's environment.
void remote_export(void);

// Whether a run encloses this process, on this host or another.
bool remote_run_exists(void);

// Becomes the program, as a rank of that run. Returns only the exit status of a failure.
int remote_become_rank(const char *const *words, struct error *error);

// As program_find, but searches where Open MPI would have.
int remote_find_program(const char *name, char **path);

#endif
