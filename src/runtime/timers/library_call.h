// A call that an adapter wraps is a timer, told from its siblings by its function and the place
// that called it. One inside another is not counted, and no misuse of timers is blamed on one.
#ifndef NESTPROF_RUNTIME_TIMERS_LIBRARY_CALL_H
#define NESTPROF_RUNTIME_TIMERS_LIBRARY_CALL_H

#include "cpu.h"
#include "runtime/timers/coarse_clock.h"
#include "runtime/timers/tree.h"

enum {
    KEY_ADDRESS_BITS = 48
};

// As of the last review; see frequent_calls.h.
struct call_pace {
    const volatile struct coarse_words *clock; // NULL while every call is timed
    uint64_t stamp, coarse_ns, tick, calls;
};

struct library_call {
    struct timer timer;
    struct call_pace pace;
    struct arena_mpi_call stored;
};

_Static_assert(sizeof(struct library_call) % ARENA_ALIGNMENT == 0, "the call must end the record");

// `function` is any number below 2^14 that stands for one function.
static inline timer_key library_call_key(unsigned function, uintptr_t return_address) {
    return KEY_LIBRARY_CALL | (timer_key)function << KEY_ADDRESS_BITS | return_address;
}

static inline uintptr_t library_call_return_address(timer_key key) {
    return key & ((UINT64_C(1) << KEY_ADDRESS_BITS) - 1);
}

// Whether the open call is still running, rather than left by a jump out of an error handler.
// `stack` is the present stack pointer. Signal safe.
bool library_call_is_running(const struct timer *call, uintptr_t stack);

// A quick form of that, for a caller so close on the stack that both are surely on the same one.
static inline bool library_call_encloses(const struct timer *call, uintptr_t stack) {
    return stack < call->opener && call->opener - stack < 4096 &&
           cpu_frame_returns_to(call->opener, stack, library_call_return_address(call->key));
}

// Ends the open timer if it is a call that a jump has left.
void library_call_close_if_left(struct timer_tree *tree, uintptr_t stack);

// NULL for a call that is not recorded. `opener` is the stack pointer of its caller.
struct library_call *library_call_begin_in(struct timer_tree *tree, timer_key key, uintptr_t opener,
                                           const char *name);
void library_call_end_in(struct timer_tree *tree, struct library_call *call);

#endif
