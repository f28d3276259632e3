// One walk of one stack: the part that follows unwind data. All but walk_init is signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_WALK_H
#define NESTPROF_RUNTIME_UNWIND_WALK_H

#include "runtime/unwind/cache.h"
#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/modules.h"
#include "runtime/unwind/rule.h"
#include "runtime/unwind/unwind.h"

enum {
    WALK_MODULES = 8,
    WALK_LARGEST_FRAME = 1 << 20 // that is believed without unwind data
};

struct walk {
    struct unwind_stack *stack;
    struct reader memory; // the stack
    struct reader code;   // instructions and unwind data
    uintptr_t interrupted_pc;
    struct module modules[WALK_MODULES]; // those met lately
    size_t modules_met;
    size_t vain_searches; // for addresses in no module
    cache_place last_return;
    uintptr_t inferred_sp; // of the last frame whose callee had names but no unwind data
    bool has_refreshed;    // what is known of generated code
};

// A frame that is not yet recorded.
struct position {
    struct arch_registers registers;
    size_t depth;     // frames before it; may pass the stack's capacity
    bool interrupted; // its pc is the next instruction to run, not a return address
};

enum walk_end {
    WALK_ROOT,
    WALK_FULL,
    WALK_NO_RULE,  // the last frame has no unwind data
    WALK_BAD_RULE, // its rule leads to something that is no frame
};

extern uintptr_t walk_coroutine_return; // in the process whose stacks are walked

bool walk_init(void);

void walk_begin(struct walk *walk, const struct position *leaf, struct unwind_bounds bounds,
                struct unwind_stack *stack);

// Records the frame at `position` and its callers, to a depth of `limit`. Leaves `position` at the
// last frame recorded.
enum walk_end walk_follow(struct walk *walk, struct position *position, size_t limit);

// Sets the depth and the end of a stack whose last frame is at `position`.
static inline void walk_finish(const struct position *position, enum walk_end end,
                               struct unwind_stack *stack) {
    if (position->depth >= stack->capacity) {
        stack->depth = stack->capacity;
        stack->end = UNWIND_TRUNCATED;
    } else {
        stack->depth = position->depth + 1;
        stack->end = end == WALK_ROOT ? UNWIND_WHOLE : UNWIND_BROKEN;
    }
}

bool walk_find_fde(struct walk *walk, uintptr_t address, bool running, struct fde *fde);

// Whether `address` follows a call in a module, or is where a coroutine or a handler returns.
bool walk_is_return_address(struct walk *walk, uintptr_t address);

// Moves to the caller by a simple rule, given the frame's CFA.
bool walk_apply(struct walk *walk, const struct rule *rule, uintptr_t cfa,
                struct arch_registers *registers);

// The rule of the frame that `address` returns to.
struct rule walk_rule_at_return(struct walk *walk, uintptr_t address);

// With a link register, a return address may lie anywhere in a frame, and so gives only a lower
// bound for the caller's stack pointer. This is the true one if the caller has unwind data and
// keeps a frame pointer, and otherwise 0.
uintptr_t walk_stack_by_frame_pointer(struct walk *walk, const struct arch_registers *registers);

// An address within the instruction that the frame is executing.
static inline uintptr_t position_address(const struct position *position) {
    return position->registers.value[ARCH_PC] - !position->interrupted;
}

#endif
