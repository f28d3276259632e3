// Finds our libraries and has the loader put them into every program started from here on.
#ifndef NESTPROF_LAUNCH_PROCESS_PRELOAD_H
#define NESTPROF_LAUNCH_PROCESS_PRELOAD_H

#include "base/error.h"

// The library's path in the tree that holds this executable, in a form that LD_PRELOAD can carry.
// The caller frees it; NULL on failure.
char *preload_find(const char *name, struct error *error);

// Puts the libraries in this process's LD_PRELOAD, after what the user put there and in place of
// those of an enclosing run.
void preload_add(const char *libraries);

void preload_remove(void); // ours, and leaves the user's

// Our part of LD_PRELOAD. The caller frees it.
char *preload_ours(void);

// Adds the library `name` from the directory of `runtime`, a result of preload_find, if it is
// there.
void preload_add_shim(const char *runtime, const char *name);

#endif
