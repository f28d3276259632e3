#include "runtime/core/descriptors.h"

#include "runtime/core/arena.h"
#include "runtime/core/helper_time.h"
#include "runtime/core/kernel.h"
#include "runtime/core/process.h"

#include <linux/futex.h>
#include <sched.h>

#ifndef SYS_close_range
#define SYS_close_range 436 // on every processor, since Linux 5.9
#endif

enum {
    STACK_SIZE = 32 << 10,
    RANGE_UNSHARE = 1 << 1, // CLOSE_RANGE_UNSHARE, which older headers lack
    THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                   CLONE_SYSVSEM | CLONE_CHILD_CLEARTID,
};

// libc's clone, under the name that sanitizers do not replace.
int libc_clone(int (*routine)(void *), void *stack, int flags, void *argument,
               ...) __asm__("__clone");

struct errand {
    void (*work)(void *);
    void *argument;
};

static int run_errand(void *state) {
    const struct errand *errand = state;
    // An empty table where the kernel can make one, else a copy.
    if (syscall(SYS_close_range, 0, ~0U, RANGE_UNSHARE) != 0)
        syscall(SYS_unshare, CLONE_FILES);
    errand->work(errand->argument);
    helper_time_add(kernel_clock(CLOCK_THREAD_CPUTIME_ID));
    return 0;
}

static bool run_in_thread(struct errand errand) {
    char *stack = kernel_allocate(STACK_SIZE);
    if (!stack)
        return false;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    _Atomic int running = 1; // the kernel clears it as the thread ends
    bool started =
        libc_clone(run_errand, stack + STACK_SIZE, THREAD_FLAGS, &errand, NULL, NULL, &running) > 0;
    while (started && running)
        syscall(SYS_futex, &running, FUTEX_WAIT, 1, NULL);
    kernel_mask(SIG_SETMASK, mask);
    kernel_unmap(stack, STACK_SIZE);
    return started;
}

// The thread that saves snapshots is not counted.
bool descriptors_are_shared(void) {
    return this_process.attached ||
           (arena && (arena->threads_started > 1 ||
                      ((arena->flags & ARENA_SNAPSHOT) && kernel_tid() != arena->pid)));
}

void descriptors_use(void (*work)(void *), void *argument) {
    if (!descriptors_are_shared() || !kernel_allows_threads() ||
        !run_in_thread((struct errand){work, argument}))
        work(argument);
}
