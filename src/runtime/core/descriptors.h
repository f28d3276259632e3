// Keeps our descriptors out of the program's table. While one thread is in our code, another may
// close a number and open a file of its own under it, or count on getting the lowest free one.
#ifndef NESTPROF_RUNTIME_CORE_DESCRIPTORS_H
#define NESTPROF_RUNTIME_CORE_DESCRIPTORS_H

#include <stdbool.h>

bool descriptors_are_shared(void); // with other threads of the program

// Calls `work`, which must close what it opens, and waits for it. Where the program has threads, it
// runs in a thread with a table of its own, sharing the caller's thread-local variables: it should
// do little but system calls. Signal safe.
void descriptors_use(void (*work)(void *), void *argument);

#endif
