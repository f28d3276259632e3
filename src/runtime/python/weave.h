// Puts a thread's Python frames among its native ones, by where they lie on the stack. Signal safe,
// and never faults. The watcher builds this for the addresses of another process.
#ifndef NESTPROF_RUNTIME_PYTHON_WEAVE_H
#define NESTPROF_RUNTIME_PYTHON_WEAVE_H

#include "runtime/python/frames.h"
#include "runtime/python/thread_states.h"
#include "runtime/unwind/unwind.h"

// Whether a stack can have Python frames: it passes through the interpreter, or is not whole.
bool python_may_run(const struct python_interpreter *python, const struct unwind_stack *stack);

// The stack must be as the unwinder left it, with its pointers, which mean nothing afterwards.
// Returns false, and changes nothing, when the states have no frames.
bool python_weave(struct python_walk *walk, const struct python_states *states,
                  struct unwind_stack *stack);

#endif
