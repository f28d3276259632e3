// Keeps a process to one runtime, when a program with libnestprof.a loads libnestprof.so later.
#ifndef NESTPROF_RUNTIME_LIFE_SOLE_COPY_H
#define NESTPROF_RUNTIME_LIFE_SOLE_COPY_H

#include <stdbool.h>

// False, after a warning, if another copy already records this process. Not signal safe.
bool sole_copy_claim(void);

#endif
