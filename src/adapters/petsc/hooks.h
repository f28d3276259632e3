// Gets PETSc to tell the log of each event and each new object. Nothing here creates a PETSc object
// or calls MPI, so ranks without the shim stay in step with those that have it. Not signal safe.
#ifndef NESTPROF_ADAPTERS_PETSC_HOOKS_H
#define NESTPROF_ADAPTERS_PETSC_HOOKS_H

#include <stdbool.h>

// Before PETSc 3.20. Numbers of events are ints whatever the size of PetscInt.
typedef int event_hook(int event, int unused, void *o1, void *o2, void *o3, void *o4);

// Once PETSc's log exists. Cheap to repeat.
void hooks_attach(void);

// After PetscFinalize.
void hooks_detach(void);

// Before PETSc 3.20: puts our hooks back in front of those that PetscLogSet has just set.
void hooks_follow_program(void);

// Whether PETSc believes that it is logging only because of our hooks.
bool hooks_fake_activity(void);

#endif
