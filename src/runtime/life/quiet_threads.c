#include "runtime/life/quiet_threads.h"

#include "runtime/core/kernel.h"
#include "runtime/core/thread.h"

#include <stdlib.h>
#include <string.h>

bool thread_blocks_ticks(pid_t tid) {
    static const char field[] = "SigBlk:";
    char status[2048];
    kernel_read_of_thread(tid, "status", status, sizeof status);
    const char *line = strstr(status, field);
    return line && (strtoul(line + strlen(field), NULL, 16) & SIGNAL_BIT(SAMPLE_SIGNAL));
}

// The program's own masks leave our signal open, and the runtime's never do.
void quiet_threads_await(void) {
    uint64_t deadline = kernel_clock(CLOCK_MONOTONIC) + SECOND;
    for (const struct thread *thread = __atomic_load_n(&all_threads, __ATOMIC_ACQUIRE); thread;
         thread = thread->next)
        while (thread != this_thread && thread->running && thread_blocks_ticks(thread->tid) &&
               kernel_clock(CLOCK_MONOTONIC) < deadline)
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = MILLISECOND}, NULL);
}
