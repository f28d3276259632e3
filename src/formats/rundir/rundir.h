// A run directory as a profile. The run may have ended, been killed, or still be writing.
#ifndef NESTPROF_FORMATS_RUNDIR_RUNDIR_H
#define NESTPROF_FORMATS_RUNDIR_RUNDIR_H

#include "model/profile.h"

// Whether `path` is a directory that holds files of a run.
bool rundir_exists(const char *path);

// When the run began, in nanoseconds since the epoch; 0 when unknown.
int64_t rundir_started_ns(const char *path);

// Merges and symbolises every process. One that is damaged becomes a warning. The caller frees the
// profile; NULL on failure.
struct profile *rundir_read(const char *path, struct error *error);

#endif
