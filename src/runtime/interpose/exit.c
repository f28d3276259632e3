// Stands in front of the ways out of a process that run no exit handlers.
#include "runtime/core/lock.h"
#include "runtime/core/real.h"
#include "runtime/life/process.h"
#include "runtime/life/timers.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

// Shells and forked children end so when all is well. Inside a timer, the work was not done.
EXPORT void _exit(int status) {
    if (process_is_recorded() && timers_are_open()) {
        signal_bits mask = lock_enter();
        LIVE_SET(arena->flags, arena->flags | ARENA_CUT_OFF);
        lock_leave(mask);
    }
    process_finish(ARENA_EXITED, status & 0xff);
    REAL(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status) {
    _exit(status);
}

// The parent exits inside libc, and the child has an arena of its own by the time this returns.
EXPORT int daemon(int keep_directory, int keep_descriptors) {
    process_finish(ARENA_EXITED, 0);
    int result = REAL(daemon)(keep_directory, keep_descriptors), saved_errno = errno;
    process_carry_on();
    errno = saved_errno;
    return result;
}
