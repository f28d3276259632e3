// The recording of one process image, from its start to its end.
#ifndef NESTPROF_RUNTIME_CORE_PROCESS_H
#define NESTPROF_RUNTIME_CORE_PROCESS_H

#include "layout/arena.h"

#include <stdbool.h>

// Starts recording if this process is part of a run. Other libraries' constructors may run before
// ours, so whatever needs the runtime calls this first.
void process_start(void);

// The rest is signal safe.

// Whether this process belongs to a run, even if it has no arena of its own.
bool process_is_in_run(void);

// Whether the unwinder may be asked which module holds an address, even with sampling off.
bool process_knows_modules(void);

// False too in a child of vfork or of a bare clone, which must leave its parent's state alone.
bool process_is_recorded(void);

// The CPU time of this image.
uint64_t process_cpu_ns(void);

// Notes that the process is alive. Needs every signal blocked.
void process_heartbeat(void);

// Records the end. Returns the process's CPU time that is now on record, earlier images included.
uint64_t process_finish(enum arena_ending ending, int code);

// The announced end did not come, as when exec fails.
void process_carry_on(void);

// Ends the record, and leaves the program to itself: from then on the runtime takes no signal,
// reads no clock and makes no system call, here or in a child. Not signal safe.
void process_withdraw(void);

#endif
