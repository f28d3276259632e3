// Stands in front of kill, so that a helper which its program ends is not taken for a casualty.
#include "runtime/core/arena.h"
#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/real.h"

#include <errno.h>
#include <sys/wait.h>

enum {
    MAX_DISMISSALS = 1 << 16, // in a process and its forks; later victims count as killed
};

static bool asks_to_end(int number) {
    return number == SIGTERM || number == SIGKILL || number == SIGINT || number == SIGHUP ||
           number == SIGQUIT;
}

// The signal would succeed, though something else has ended the child. Leaves it to be collected.
static bool is_dead_child(pid_t pid) {
    siginfo_t news = {0};
    syscall(SYS_waitid, P_PID, pid, &news, WEXITED | WNOHANG | WNOWAIT, NULL);
    return news.si_pid == pid;
}

static uint64_t cpu_time_of(pid_t pid) {
    clockid_t clock;
    return clock_getcpuclockid(pid, &clock) == 0 ? kernel_clock(clock) : 0;
}

static void record(struct arena_dismissal facts) {
    static size_t count;
    signal_bits mask = lock_enter();
    struct arena_dismissal *dismissal =
        count++ < MAX_DISMISSALS ? arena_reserve(ARENA_DISMISSAL, sizeof *dismissal) : NULL;
    if (dismissal) {
        facts.record = dismissal->record;
        *dismissal = facts;
        arena_publish(&dismissal->record);
        LIVE_SET(arena->flags, arena->flags | ARENA_DISMISSES);
    }
    lock_leave(mask);
}

// Comes before the signal, which may end the sender too.
static void note_dismissal(pid_t target, int number) {
    // A sandbox that the program has made may forbid the calls below.
    if (!asks_to_end(number) || target == -1 || !process_is_recorded() || target == kernel_pid() ||
        !kernel_allows_threads())
        return;
    int saved_errno = errno;
    struct arena_dismissal facts = {.target = target ? target : -getpgrp(),
                                    .signal = number,
                                    .sent_ns = kernel_clock(CLOCK_MONOTONIC),
                                    .target_cpu_ns = target > 0 ? cpu_time_of(target) : 0};
    if (syscall(SYS_kill, target, 0) == 0 && !(target > 0 && is_dead_child(target)))
        record(facts);
    errno = saved_errno;
}

EXPORT int kill(pid_t target, int number) {
    note_dismissal(target, number);
    return REAL(kill)(target, number);
}

EXPORT int killpg(pid_t group, int number) {
    if (group >= 0)
        note_dismissal(-group, number);
    return REAL(killpg)(group, number);
}
