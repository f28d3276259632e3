// What the MPI shim needs of the runtime. An MPI call is a timer, told from its siblings by its
// function and the place that called it. No misuse of the timers is ever blamed on one.
#ifndef NESTPROF_RUNTIME_TIMERS_MPI_H
#define NESTPROF_RUNTIME_TIMERS_MPI_H

#include "cpu.h"
#include "runtime/timers/tree.h"

enum {
    MPI_KEY_ADDRESS_BITS = 48
};

struct mpi_timer {
    struct timer timer;
    struct arena_mpi_call call;
};

_Static_assert(sizeof(struct mpi_timer) % ARENA_ALIGNMENT == 0, "the call must end the record");

// `function` is any number below 2^14 that stands for one function.
static inline timer_key mpi_key_of(unsigned function, uintptr_t return_address) {
    return KEY_MPI | (timer_key)function << MPI_KEY_ADDRESS_BITS | return_address;
}

static inline uintptr_t mpi_return_address(timer_key key) {
    return key & ((UINT64_C(1) << MPI_KEY_ADDRESS_BITS) - 1);
}

// Whether the open call is still running, rather than left by a jump out of an error handler.
// `stack` is the present stack pointer. Signal safe.
bool mpi_call_is_running(const struct timer *call, uintptr_t stack);

// A quick form of that, for a caller so close on the stack that both are surely on the same one.
static inline bool mpi_call_encloses(const struct timer *call, uintptr_t stack) {
    return stack < call->opener && call->opener - stack < 4096 &&
           cpu_return_address(call->opener) == mpi_return_address(call->key);
}

// Ends the open timer if it is a call that a jump has left.
void mpi_close_left_call(struct timer_tree *tree, uintptr_t stack);

#pragma GCC visibility push(default)

// NULL for a call that is not recorded. `opener` is the stack pointer of its caller.
struct mpi_timer *nestprof_private_mpi_begin(timer_key key, uintptr_t opener, const char *name);
void nestprof_private_mpi_end(struct mpi_timer *timer);

// Something went uncounted for lack of memory.
void nestprof_private_mpi_no_room(void);

// As in runtime/core/job.h.
void nestprof_private_mpi_began(int rank, int size);
void nestprof_private_mpi_ending(void);
void nestprof_private_mpi_paused(bool paused);
void nestprof_private_mpi_aborting(int code);

#pragma GCC visibility pop

#endif
