// Starts and ends the recording of one process image.
#ifndef NESTPROF_RUNTIME_LIFE_PROCESS_H
#define NESTPROF_RUNTIME_LIFE_PROCESS_H

#include "runtime/core/process.h"

// Starts recording if this process is part of a run. Other libraries' constructors may run before
// ours, so whatever needs the runtime calls this first.
void process_start(void);

// The rest is signal safe.

// Records the end. Returns the process's CPU time that is now on record, earlier images included.
uint64_t process_finish(enum arena_ending ending, int code);

// The announced end did not come, as when exec fails.
void process_carry_on(void);

// Both need every signal blocked. The first drops whatever refers to the arena, before a new one is
// opened. The second does that and more in a forked child.
void process_forget_arena(void);
void process_forget_parent(void);

// Ends the record, and leaves the program to itself: from then on the runtime takes no signal,
// reads no clock and makes no system call, here or in a child. Not signal safe.
void process_withdraw(void);

#endif
