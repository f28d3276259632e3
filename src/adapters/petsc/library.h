// Finds the program's PETSc, whether it was linked or loaded later with dlopen. Of several in one
// process, the first to be called is the recorded one. Not signal safe.
#ifndef NESTPROF_ADAPTERS_PETSC_LIBRARY_H
#define NESTPROF_ADAPTERS_PETSC_LIBRARY_H

#include <stdbool.h>

struct callee {
    void *function; // NULL in a process without PETSc
    bool recorded;
};

// The function that the code at `caller` would have reached without the shim. `cache` starts as
// NULL, and keeps a function of the global scope, which serves every caller.
struct callee library_callee(const char *name, void **cache, const void *caller);

// A symbol of the recorded PETSc, where PETSc itself finds it; NULL if this release has none.
void *library_symbol(const char *name);

#endif
