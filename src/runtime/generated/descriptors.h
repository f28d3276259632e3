// Finds each __jit_debug_descriptor of the process: the head of a list of objects that a compiler
// keeps for GDB. Numba's is not exported, so they are looked up in the libraries' files. Needs the
// lock, and is signal safe.
#ifndef NESTPROF_RUNTIME_GENERATED_DESCRIPTORS_H
#define NESTPROF_RUNTIME_GENERATED_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_JIT_DESCRIPTORS = 8
};

// Reads each library once: those whose names suggest a compiler, or with `widely` all.
void jit_descriptors_search(bool widely);

// 0 past the last. Its library may have been unloaded since.
uintptr_t jit_descriptor(size_t number);

#endif
