#include "runtime/signals/signal_send.h"

#include "runtime/core/lock.h"
#include "runtime/core/thread.h"

#include <errno.h>

static void send_to(const struct thread *thread) {
    syscall(SYS_tgkill, getpid(), thread->tid, SAMPLE_SIGNAL);
}

bool signal_send(pthread_t handle) {
    int saved_errno = errno;
    signal_bits mask = lock_enter();
    struct thread *thread = all_threads;
    while (thread && !(thread->running && pthread_equal(thread->handle, handle)))
        thread = thread->next;
    if (thread) {
        thread->owed_signal = true;
        send_to(thread);
    }
    lock_leave(mask);
    errno = saved_errno;
    return thread != NULL;
}

void signal_send_if_owed(void) {
    if (!this_thread || !this_thread->owed_signal)
        return;
    // With the lock, the sender has finished. If its signal got through, the two become one.
    lock_acquire();
    send_to(this_thread);
    lock_release();
}

void signal_send_settle(void) {
    if (this_thread)
        this_thread->owed_signal = false;
}
