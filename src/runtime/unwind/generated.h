// Steps over code that has no unwind data in a module, because it was made while the program ran.
// Signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_GENERATED_H
#define NESTPROF_RUNTIME_UNWIND_GENERATED_H

#include "runtime/unwind/walk.h"

struct generated_code {
    unwind_frame frame; // 0 when it has none
    uintptr_t start;    // of the function; 0 if unknown
    struct rule rule;   // simple, or else missing
};

enum generated_effort {
    GENERATED_GLANCE,  // only whether it is known
    GENERATED_RECALL,  // describe it, from what is known
    GENERATED_REFRESH, // first learn what the program has announced since the last time
};

// False when nothing is known of the address. NULL where nothing ever is.
extern bool (*generated_finder)(uintptr_t address, enum generated_effort effort,
                                struct generated_code *code);

// Whether the frames of `python -X perf` are recorded. They repeat Python's own.
extern bool generated_keeps_trampolines;

// For a frame whose rule is missing: sets the rule if one is found, and the frame if it has a name.
// False if the frame is to be left out of the stack.
bool generated_describe(struct walk *walk, const struct position *position, bool in_module,
                        struct rule *rule, unwind_frame *frame);

// For an address in no module.
bool generated_is_return_address(struct walk *walk, uintptr_t address);

#endif
