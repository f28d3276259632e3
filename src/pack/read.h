// A run directory as a profile. Errors give the cause alone: the caller names the directory.
#ifndef NESTPROF_PACK_READ_H
#define NESTPROF_PACK_READ_H

#include "model/profile.h"

// Merges and symbolises every process. One that is damaged becomes a warning. The caller frees the
// profile; NULL on failure. Every member of the team calls this, and all succeed or all fail.
struct profile *rundir_read(const char *path, struct team *team, struct error *error);

#endif
