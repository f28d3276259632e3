// Questions about a run directory. The run may have ended, been killed, or still be writing.
// Errors give the cause alone: the caller names the directory.
#ifndef NESTPROF_RUNDIR_RUNDIR_H
#define NESTPROF_RUNDIR_RUNDIR_H

#include "model/profile.h"

#include <time.h>

// Whether `path` is a directory that holds files of a run.
bool rundir_exists(const char *path);

size_t rundir_count_files(const char *path); // of a run; about one for each process

// False when it is not known when the run began.
bool rundir_started_after(const char *path, struct timespec moment);

// Whether no process has recorded anything in the directory.
bool rundir_is_blank(const char *path);

// Whether a process that records into the directory is alive, or a launcher other than the caller.
// MPI's daemons, which may linger, do not count.
bool rundir_is_live(const char *path);

// How far an MPI job has come. It has ended when nothing is missing or running.
struct rundir_ranks {
    uint32_t size;    // as far as the arenas tell: 1 without a job, and 0 without an arena
    uint32_t missing; // ranks without an arena
    uint32_t running; // ranks with a process that is alive, or is out of sight and has not ended
    bool any_spawned; // by MPI_Comm_spawn
};

// Reads the arenas' headers alone.
struct rundir_ranks rundir_count_ranks(const char *path);

// Deletes the files of the run, and then the directory. Fails if other files keep it from going.
bool rundir_remove(const char *path, struct error *error);

#endif
