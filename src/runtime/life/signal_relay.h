// Stands between the kernel and each handler that asks for the alternate stack, to move it to the
// program's (see signal_stack.h), and each that fatal_signals.h must hear of. Everything here is
// signal safe.
#ifndef NESTPROF_RUNTIME_LIFE_SIGNAL_RELAY_H
#define NESTPROF_RUNTIME_LIFE_SIGNAL_RELAY_H

#include <signal.h>

// As sigaction.
int signal_relay_exchange(int number, const struct sigaction *action, struct sigaction *before);

// Puts the relay before `action`, a handler that the kernel now has, unless it is there.
void signal_relay_insert(int number, const struct sigaction *action);

// The program's handler, given the one that the kernel had.
sighandler_t signal_relay_reveal(int number, sighandler_t handler);

#endif
