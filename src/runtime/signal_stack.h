// Gives each thread an alternate stack for ticks, so that they use none of its own stack.
// The program sees only the alternate stack that it set. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_SIGNAL_STACK_H
#define NESTPROF_RUNTIME_SIGNAL_STACK_H

#include "runtime/thread.h"

// For the calling thread.
void signal_stack_install(const struct thread *thread);
void signal_stack_remove(const struct thread *thread);

// As sigaltstack.
int signal_stack_change(const stack_t *stack, stack_t *before);

#endif
