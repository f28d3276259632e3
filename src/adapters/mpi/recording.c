#include "adapters/mpi/recording.h"

#include "adapters/mpi/attach.h"
#include "runtime/timers/anchor.h"
#include "runtime/timers/lifecycle.h"

#include <stdatomic.h>

_Atomic bool recording_is_possible;
static _Atomic bool paused;

// Not when the library is loaded, because it cannot answer before its constructors have run.
static __attribute__((noinline)) bool identify_at_first_call(void) {
    static const void *_Atomic tried;
    const void *landmark = attached_library();
    if (tried != landmark) {
        tried = landmark;
        recording_is_possible = library_identify(landmark);
    }
    return recording_is_possible;
}

static __attribute__((noinline)) struct mpi_timer *begin_slowly(timer_key key, uintptr_t opener,
                                                                const char *name) {
    const struct timer *open = this_tree->open;
    // The common case of a call inside a call: MPICH's Fortran goes through its C functions.
    if (open && timer_is_mpi(open) && mpi_call_encloses(open, opener))
        return NULL;
    return nestprof_private_mpi_begin(key, opener, name);
}

struct mpi_timer *recording_begin(timer_key key, uintptr_t opener, const char *name) {
    struct timer_tree *tree = this_tree;
    if ((__builtin_expect(!recording_is_possible, 0) && !identify_at_first_call()) || paused)
        return NULL;
    struct timer *open = tree->open;
    if (!open || !tree->clock_is_counter)
        return begin_slowly(key, opener, name);
    struct timer *timer = *tree->guess;
    if (__builtin_expect(!timer || timer->key != key, 0)) {
        timer = *timer_slot(tree, open, key);
        if (!timer)
            return begin_slowly(key, opener, name);
        *tree->guess = timer;
    }
    uint64_t now = cpu_counter();
    if (!open->opener && !anchor_is_fresh(tree, now))
        return begin_slowly(key, opener, name);
    timer_open(tree, timer, opener, now);
    return (struct mpi_timer *)timer;
}

void recording_end(struct mpi_timer *timer) {
    struct timer_tree *tree = this_tree;
    if (__builtin_expect(tree->open == &timer->timer && tree->clock_is_counter, 1))
        timer_close(tree, &timer->timer, cpu_counter());
    else
        nestprof_private_mpi_end(timer);
}

void recording_job_began(void) {
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&told))
        return;
    library_started();
    nestprof_private_mpi_began(library_rank(library.world), library_size(library.world));
}

void recording_job_ending(void) {
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&told))
        nestprof_private_mpi_ending();
}

void recording_set_level(int level) {
    if (level != 0 && level != 1)
        return;
    paused = level == 0;
    nestprof_private_mpi_paused(level == 0);
}
