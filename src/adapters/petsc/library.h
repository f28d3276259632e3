// Finds the program's PETSc, whether it was linked or loaded later with dlopen. Of several in one
// process, the first to be called is the recorded one. Not signal safe.
#ifndef NESTPROF_ADAPTERS_PETSC_LIBRARY_H
#define NESTPROF_ADAPTERS_PETSC_LIBRARY_H

#include <stdbool.h>

// A function that the shim stands in for.
struct interposed {
    const char *name;
    void *linked; // once found in the global scope, where it serves every caller
};

struct callee {
    void *function; // NULL in a process without PETSc
    bool recorded;
};

// The function that the code at `caller` would have reached without the shim.
struct callee library_callee(struct interposed *interposed, const void *caller);

// A symbol of the recorded PETSc, where PETSc itself finds it; NULL if this release has none.
void *library_symbol(const char *name);

#endif
