// Aggregates stacks in the arena, so that memory follows distinct paths and not run time.
#ifndef NESTPROF_RUNTIME_CORE_STACK_TREE_H
#define NESTPROF_RUNTIME_CORE_STACK_TREE_H

#include "layout/arena.h"
#include "runtime/unwind/unwind.h"

// A thread's previous stack, outermost first. The next one mostly starts the same way.
struct stack_path {
    size_t depth;
    arena_ref tally; // the latest that was found for it
    struct {
        unwind_frame frame;
        arena_ref node;
    } steps[ARENA_MAX_DEPTH];
};

struct stack_place {
    struct unwind_stack stack;
    arena_ref thread, timer_path; // as in a tally
    struct stack_path *previous;  // the calling thread's
};

// Finds the tally of a place without the lock, or takes the lock to add it. NULL when there is no
// room. Needs every signal blocked.
struct arena_tally *stack_tree_tally(const struct stack_place *place, uint16_t source,
                                     size_t metric_count);

// The same for a share, whose fields up to `ns` are given, and for the name of a file (0 when there
// is no room).
struct arena_share *stack_tree_share(struct arena_share key);
arena_ref stack_tree_file(const char *path);

// The same for the innermost node of a stack, which must have a frame.
arena_ref stack_tree_leaf(const struct unwind_stack *stack, struct stack_path *previous);

void stack_tree_after_fork(void);
void stack_tree_free(void); // once no thread can record

#endif
