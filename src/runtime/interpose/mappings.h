#ifndef NESTPROF_RUNTIME_INTERPOSE_MAPPINGS_H
#define NESTPROF_RUNTIME_INTERPOSE_MAPPINGS_H

#include <stdbool.h>

// Whether this is mmap or one of its kin. libc's own symbols for these must keep leading to libc:
// UCX and Open MPI patch the code that they find there, and must also catch libc's inner calls.
bool mappings_wraps(const char *name);

#endif
