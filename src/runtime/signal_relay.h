// Stands between the kernel and each handler that asks for the alternate stack, to move it to the
// program's (see signal_stack.h). Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_SIGNAL_RELAY_H
#define NESTPROF_RUNTIME_SIGNAL_RELAY_H

#include <signal.h>

// As sigaction.
int signal_relay_exchange(int number, const struct sigaction *action, struct sigaction *before);

// The program's handler, given the one that the kernel had.
sighandler_t signal_relay_reveal(int number, sighandler_t handler);

#endif
