#include "runtime/timers/snapshot_thread.h"

#include "runtime/core/arena.h"
#include "runtime/core/helper_time.h"
#include "runtime/core/kernel.h"
#include "runtime/core/process.h"
#include "runtime/core/real.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/prctl.h>

enum {
    STACK_SIZE = 256 << 10 // the program's thread-local variables come out of it
};

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static pthread_t snapshot_thread;
static unsigned clients;
static _Atomic uint32_t wanted; // 1 while the thread is to run
static _Thread_local bool enlisted;

static void *save_at_intervals(void *unused) {
    syscall(SYS_prctl, PR_SET_NAME, "nestprof-saver", 0, 0, 0);
    uint64_t counted_ns = 0;
    while (wanted) {
        uint64_t now = kernel_clock(CLOCK_MONOTONIC), due = arena_next_save_ns();
        if (now >= due && arena->ending == ARENA_RUNNING) {
            process_heartbeat();
            arena_save_if_due(now);
            uint64_t used_ns = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
            helper_time_add(used_ns - counted_ns);
            counted_ns = used_ns;
            continue;
        }
        struct timespec pause = ns_to_timespec(now < due ? due - now : SECOND);
        syscall(SYS_futex, &wanted, FUTEX_WAIT_PRIVATE, 1, &pause, NULL, 0);
    }
    return unused;
}

static void start(void) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_SIZE);
    wanted = 1;
    // The thread inherits the mask, and so takes none of the program's signals. libc's own
    // stay open: setuid waits for every thread to answer one.
    signal_bits mask = kernel_mask(SIG_BLOCK, ~LIBC_SIGNALS);
    if (REAL(pthread_create)(&snapshot_thread, &small, save_at_intervals, NULL) != 0 &&
        REAL(pthread_create)(&snapshot_thread, NULL, save_at_intervals, NULL) != 0)
        wanted = 0;
    kernel_mask(SIG_SETMASK, mask);
    pthread_attr_destroy(&small);
}

static void stop(void) {
    if (!atomic_exchange(&wanted, 0))
        return;
    syscall(SYS_futex, &wanted, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    pthread_join(snapshot_thread, NULL);
    pthread_setcancelstate(cancellable, NULL);
}

void snapshot_thread_enlist(void) {
    if (enlisted || this_process.attached || !(arena->flags & ARENA_SNAPSHOT))
        return;
    enlisted = true;
    pthread_mutex_lock(&changing);
    if (clients++ == 0 && kernel_allows_threads())
        start();
    pthread_mutex_unlock(&changing);
}

void snapshot_thread_discharge(void) {
    if (!enlisted)
        return;
    pthread_mutex_lock(&changing);
    if (--clients == 0)
        stop();
    pthread_mutex_unlock(&changing);
}

void snapshot_thread_stop(void) {
    pthread_mutex_lock(&changing);
    stop();
    pthread_mutex_unlock(&changing);
}

void snapshot_thread_hold_after_fork(void) {
    changing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    clients = 0;
    wanted = 0;
    enlisted = true;
}

void snapshot_thread_release_after_fork(void) {
    enlisted = false;
}
