// Tries a library call in a copy of this process, where some input could make it crash or hang.
#ifndef NESTPROF_BASE_TRIAL_H
#define NESTPROF_BASE_TRIAL_H

#include <stdbool.h>

// Whether `work` crashes, returns false, or needs more than the CPU time, which is under a second.
// False where no process can be started.
bool trial_fails(bool (*work)(const char *input), const char *input, long microseconds);

#endif
