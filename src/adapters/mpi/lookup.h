// Finds symbols of the program's MPI, even of one that dlopen keeps out of the global scope.
#ifndef NESTPROF_ADAPTERS_MPI_LOOKUP_H
#define NESTPROF_ADAPTERS_MPI_LOOKUP_H

// Sees the executable's own copy of a library's variable. Leaves errno alone, returns NULL for a
// missing symbol, and keeps its library loaded.
void *lookup_first(const char *name);

#endif
