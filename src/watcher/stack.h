// Walks the stack of a blocked thread of another process, of which /proc gives only the stack
// pointer and the program counter.
#ifndef NESTPROF_WATCHER_STACK_H
#define NESTPROF_WATCHER_STACK_H

#include "runtime/unwind/unwind.h"
#include "watcher/task.h"

// Needs walk_init, memory_begin and objects_select. Returns the stack pointer of the outermost
// frame.
uintptr_t stack_walk(const struct call *call, uintptr_t coroutine_return,
                     struct unwind_stack *stack);

// As own_calls_trim: the runtime's own calls into libc are not the program's waits.
void stack_trim_own_call(struct unwind_stack *stack);

#endif
