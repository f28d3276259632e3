// Gives each thread an alternate stack for ticks, so that they touch none of the program's memory.
// The kernel knows only that one. The program sees the alternate stack that it set, and its
// handlers are moved there as they start. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_SIGNALS_SIGNAL_STACK_H
#define NESTPROF_RUNTIME_SIGNALS_SIGNAL_STACK_H

#include "runtime/core/thread.h"

// For the calling thread.
void signal_stack_install(const struct thread *thread);
void signal_stack_remove(const struct thread *thread);

// As sigaltstack.
int signal_stack_change(const stack_t *stack, stack_t *before);

// Whether the caller runs on the program's alternate stack, unknown to the kernel.
bool signal_stack_is_in_use(void);

// For a handler that the kernel called: runs `handler` in its place, on the stack that it would
// have had without us. `alternate` is its SA_ONSTACK. Returns only if it is to run where we are.
typedef void signal_handler(int number, siginfo_t *signal, void *context);
void signal_stack_enter(signal_handler *handler, bool alternate, int number, siginfo_t *signal,
                        void *context);

// From now on every handler stays on the stack that the kernel knows.
void signal_stack_stop_moving(void);

#endif
