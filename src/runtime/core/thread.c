#include "runtime/core/thread.h"

#include "runtime/core/arena.h"
#include "runtime/core/string_builder.h"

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
        char buffer[64];
        struct string_builder path = string_start(buffer, sizeof buffer);
        string_add(&path, "/proc/self/task/");
        string_add_number(&path, (uint64_t)thread->tid);
        string_add(&path, "/comm");
        size_t length = kernel_read_file(path.text, name, sizeof name);
        if (length == 0)
            return;
        name[length - 1] = '\0'; // the newline
    }
    memcpy(record->name, name, sizeof record->name);
}
