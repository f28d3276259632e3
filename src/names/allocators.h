// Recognises the code that hands out memory and takes it back.
#ifndef NESTPROF_NAMES_ALLOCATORS_H
#define NESTPROF_NAMES_ALLOCATORS_H

#include <stdbool.h>

// Whether all time in and below this function is that of allocating or freeing. `file` is the base
// name of its module.
bool is_allocator_routine(const char *name, const char *file);

// Whether a function belongs to a library of arrays or containers, which allocates for its caller.
bool is_container_routine(const char *name);

#endif
