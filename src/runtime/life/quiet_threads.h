// Waits for the other threads to leave the runtime. The way out of a handler is a system call that
// comes after our last instruction, so only the kernel can tell.
#ifndef NESTPROF_RUNTIME_LIFE_QUIET_THREADS_H
#define NESTPROF_RUNTIME_LIFE_QUIET_THREADS_H

#include <stdbool.h>
#include <sys/types.h>

// Whether the kernel has SAMPLE_SIGNAL blocked for one of our threads.
bool thread_blocks_ticks(pid_t tid);

// Gives up after a second. Call without the lock, once no tick can come.
void quiet_threads_await(void);

#endif
