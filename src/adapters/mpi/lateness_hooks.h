// What every wrapper does around a counted call, to learn who waits for whom. `function` is a
// constant, so each wrapper keeps only its own case.
#ifndef NESTPROF_ADAPTERS_MPI_LATENESS_HOOKS_H
#define NESTPROF_ADAPTERS_MPI_LATENESS_HOOKS_H

#include "adapters/mpi/function_ids.h"
#include "adapters/mpi/recording.h"

// On the wrapper's stack.
struct lateness_call {
    char unused;
};

// Once the timer has begun. The handles have not been checked by MPI yet.
INLINE void lateness_before(enum function_id function, struct call call, struct library_call *timer,
                            struct lateness_call *state) {
    (void)function, (void)call, (void)timer, (void)state;
}

// Once the timer has ended, if the call succeeded.
INLINE void lateness_after(enum function_id function, struct call call, struct library_call *timer,
                           struct lateness_call *state) {
    (void)function, (void)call, (void)timer, (void)state;
}

#endif
