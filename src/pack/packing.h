// Turns a run directory into a file, with as many processes as are worth it.
#ifndef NESTPROF_PACK_PACKING_H
#define NESTPROF_PACK_PACKING_H

#include "model/profile.h"

struct packing {
    struct profile *profile; // the caller frees it; NULL if the directory could not be read
    bool written;
    bool lacks_cells; // other processes had some, so the profile tells only the facts of the run
};

// Forks of this process, if the run is large and there are cores for them.
struct team *team_of_cores(const char *directory);

// FILE.oldN and `suffix`, where N is in use neither by a profile nor by a run directory. The caller
// frees it.
char *name_aside(const char *file, const char *suffix);

// Every member calls this, and it leaves the team. Only the leader gets a profile or an error,
// which names its file. The profile of a run that `failed`, or is incomplete, never destroys that
// of another run, which is kept under a name of its own, with a notice.
struct packing pack_run(struct team *team, const char *directory, const char *file, bool failed,
                        struct error *error);

#endif
