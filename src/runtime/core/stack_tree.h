// Aggregates stacks in the arena, so that memory follows distinct paths and not run time.
#ifndef NESTPROF_RUNTIME_CORE_STACK_TREE_H
#define NESTPROF_RUNTIME_CORE_STACK_TREE_H

#include "layout/arena.h"
#include "runtime/unwind/unwind.h"

// A thread's previous stack, outermost first. The next one mostly starts the same way.
struct stack_path {
    size_t depth;
    struct {
        unwind_frame frame;
        arena_ref node;
    } steps[ARENA_MAX_DEPTH];
};

// Finds or adds the tally of a stack; NULL when there is no room. Signal safe; needs the lock.
struct arena_tally *stack_tree_tally(const struct unwind_stack *stack, arena_ref thread,
                                     arena_ref timer_path, struct stack_path *previous);

void stack_tree_after_fork(void);

#endif
