#include "runtime/api/mpi_job.h"

#include "runtime/core/arena.h"
#include "runtime/core/identity.h"
#include "runtime/core/job.h"
#include "runtime/core/lock.h"
#include "runtime/life/process.h"
#include "runtime/life/timers.h"
#include "runtime/sources/cpu/sampler.h"
#include "runtime/timers/lateness.h"

#include <errno.h>

void nestprof_private_mpi_began(int rank, int size) {
    if (!process_is_recorded() || arena->mpi_began_ns)
        return;
    int saved_errno = errno;
    job_set_place(rank, size);
    struct timer_tree *tree = size > 1 ? timer_tree_here() : NULL;
    if (tree)
        lateness_begin(tree);
    signal_bits mask = lock_enter();
    identity_record_command();
    LIVE_SET(arena->mpi_began_ns, kernel_clock(CLOCK_MONOTONIC));
    lock_release();
    arena_save();
    kernel_mask(SIG_SETMASK, mask);
    errno = saved_errno;
}

void *nestprof_private_mpi_record(enum arena_kind kind, size_t size) {
    return process_is_recorded() ? arena_add_blank(kind, size) : NULL;
}

// Needs the lock.
static void end_pause(uint64_t now) {
    uint64_t since = arena->paused_since_ns;
    LIVE_SET(arena->paused_since_ns, 0);
    if (since)
        LIVE_ADD(arena->paused_ns, now - since);
}

void nestprof_private_mpi_ending(void) {
    if (!process_is_recorded() || arena->mpi_ending_ns)
        return;
    signal_bits mask = lock_enter();
    uint64_t now = kernel_clock(CLOCK_MONOTONIC);
    end_pause(now);
    LIVE_SET(arena->mpi_ending_ns, now);
    lock_leave(mask);
}

void nestprof_private_mpi_paused(bool paused) {
    if (!process_is_recorded())
        return;
    int saved_errno = errno;
    sampler_set_paused(paused);
    signal_bits mask = lock_enter();
    uint64_t now = kernel_clock(CLOCK_MONOTONIC);
    end_pause(now);
    if (paused && arena->mpi_began_ns && !arena->mpi_ending_ns)
        LIVE_SET(arena->paused_since_ns, now);
    lock_leave(mask);
    errno = saved_errno;
}

void nestprof_private_mpi_aborting(int code) {
    if (!process_is_recorded())
        return;
    int saved_errno = errno;
    signal_bits mask = lock_enter();
    LIVE_SET(arena->abort_code, code);
    LIVE_SET(arena->flags, arena->flags | ARENA_ABORTED);
    lock_leave(mask);
    // The launcher may kill us at any moment now. If MPI exits instead, that ends the record anew.
    process_finish(ARENA_EXITED, code & 0xff);
    errno = saved_errno;
}
