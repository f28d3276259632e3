// The symbols of the recorded PETSc, whether it was linked or loaded later with dlopen. Not signal
// safe.
#ifndef NESTPROF_ADAPTERS_PETSC_LIBRARY_H
#define NESTPROF_ADAPTERS_PETSC_LIBRARY_H

#include <stdbool.h>

// Takes the library of `function` as the recorded one, and keeps it loaded. Cheap to repeat.
bool library_hold(const void *function);

// A symbol of the recorded PETSc, where PETSc itself finds it; NULL if this release has none.
void *library_symbol(const char *name);

#endif
