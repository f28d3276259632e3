// The stack that a source records: native frames, with Python's among them.
#ifndef NESTPROF_RUNTIME_PYTHON_MIXED_STACK_H
#define NESTPROF_RUNTIME_PYTHON_MIXED_STACK_H

#include "runtime/python/thread_states.h"
#include "runtime/unwind/unwind.h"

// The unwinder's namer.
uint16_t mixed_stack_name_module(const struct unwind_module *module);

// Walks the calling thread, which must have a state, from a ucontext_t. `frames` has room for
// ARENA_MAX_DEPTH. Call it within a source's turn, with 16 KB of stack to spare. Signal safe.
struct unwind_stack mixed_stack_walk(const void *ucontext, unwind_frame *frames);

// The calling thread's. Signal safe.
struct python_states mixed_stack_own_states(const struct python_interpreter *python);

#endif
