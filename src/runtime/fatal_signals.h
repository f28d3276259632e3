// Saves the snapshot when a signal that the program left at its default is about to kill it.
// An arena in a file needs this only for SIGPIPE, to tell the normal end of a pipeline from a
// kill. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_FATAL_SIGNALS_H
#define NESTPROF_RUNTIME_FATAL_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

void fatal_signals_start(bool has_snapshot);

// Call after the program has set a signal's action, which may be the default again.
void fatal_signals_guard(int number);

// The program must be told SIG_DFL in place of such a handler.
bool fatal_signals_is_guard(sighandler_t handler);

#endif
