// Tells the calls into libc that the runtime makes for itself from those that it passes on for the
// program, so that a sample in the former counts as the runtime's. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_CORE_OWN_CALLS_H
#define NESTPROF_RUNTIME_CORE_OWN_CALLS_H

#include "runtime/unwind/unwind.h"

// As modules_name, and learns which ids stand for the runtime and for libc.
uint16_t own_calls_name_module(const struct unwind_module *module);

// Drops the innermost frames if they are those of a call of our own.
void own_calls_trim(struct unwind_stack *stack);

// Drops the innermost frames that are the runtime's, from a walk that began in it.
void own_calls_drop_runtime(struct unwind_stack *stack);

#endif
