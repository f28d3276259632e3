// Recognises the code that hands out memory and takes it back.
#ifndef NESTPROF_NAMES_ALLOCATORS_H
#define NESTPROF_NAMES_ALLOCATORS_H

#include <stdbool.h>

// What the time in and below a function is. Below one of these, only a later one tells more.
enum allocator_work {
    ALLOCATOR_NONE,
    ALLOCATOR_SERVES, // allocates or frees for its caller
    ALLOCATOR_TIDIES, // merges blocks that were freed earlier, by anyone
    ALLOCATOR_KERNEL, // gives pages back, which costs by the byte and not by the block
};

// `file` is the base name of the function's module.
enum allocator_work allocator_work_of(const char *name, const char *file);

// Whether a function belongs to a library of arrays or containers, which allocates for its caller.
bool is_container_routine(const char *name);

#endif
