// Ends the record when a signal that the program left at its default is about to kill it: that
// saves the snapshot, and tells open timers when to stop. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_LIFE_FATAL_SIGNALS_H
#define NESTPROF_RUNTIME_LIFE_FATAL_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

// A process that is no rank, and has its samples in a file, has nothing to lose. It guards only
// SIGPIPE, to tell the normal end of a pipeline from a kill.
void fatal_signals_start(bool has_snapshot);

// For a process that has come to have something to lose.
void fatal_signals_guard_all(void);
void fatal_signals_stop(void); // gives every guarded signal its default back

// Call after the program has set a signal's action, which may be the default again.
void fatal_signals_guard(int number);

// Call before the program's handler runs. Keeps errno.
void fatal_signals_before_handler(int number);

// The program must be told SIG_DFL in place of such a handler.
bool fatal_signals_is_guard(sighandler_t handler);

#endif
