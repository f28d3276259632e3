#include "runtime/core/thread.h"

#include "runtime/core/arena.h"

#include <string.h>
#include <sys/prctl.h>

_Thread_local struct thread *this_thread;
struct thread *all_threads;

void thread_update_name(const struct thread *thread) {
    if (!thread->record || thread->order >= ARENA_MAX_THREADS) // such threads share a record
        return;
    struct arena_thread *record = arena_at(thread->record);
    char name[sizeof record->name + 1] = {0};
    if (thread == this_thread) {
        syscall(SYS_prctl, PR_GET_NAME, name, 0, 0, 0);
    } else {
        size_t length = kernel_read_of_thread(thread->tid, "comm", name, sizeof name);
        if (length == 0)
            return;
        name[length - 1] = '\0'; // the newline
    }
    memcpy(record->name, name, sizeof record->name);
}
