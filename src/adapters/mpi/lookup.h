// Finds symbols of the program's MPI, even of one that dlopen keeps out of the global scope.
// Both leave errno alone, return NULL for a missing symbol, and keep its library loaded.
#ifndef NESTPROF_ADAPTERS_MPI_LOOKUP_H
#define NESTPROF_ADAPTERS_MPI_LOOKUP_H

// The definition that the program would reach without us, which may be another tool's.
void *lookup_next(const char *name);

// For names that we do not define. Sees the executable's own copy of a library's variable.
void *lookup_first(const char *name);

#endif
