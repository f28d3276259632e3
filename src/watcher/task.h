// What /proc says of one thread of another process.
#ifndef NESTPROF_WATCHER_TASK_H
#define NESTPROF_WATCHER_TASK_H

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// The two files that each look reads stay open, since opening costs several times as much.
struct task {
    pid_t pid, tid; // under our /proc
    int call_file, runs_file;
};

// A blocked thread's registers.
struct call {
    int64_t number; // of the system call; -1 outside one
    uint64_t arguments[6];
    uint64_t sp, pc;
};

enum sighting {
    TASK_RUNS, // or could
    TASK_BLOCKED,
    TASK_HIDDEN, // the kernel does not let us look
    TASK_GONE,
};

struct task_status {
    char state; // as ps has it; 0 when the thread is gone
    uint64_t major_faults;
};

struct pids {
    VECTOR(pid_t) list;
};

struct task task_of(pid_t pid, pid_t tid);
void task_close(struct task *task);

enum sighting task_look(struct task *task, struct call *call);

// A number that changes whenever the thread has run. 0 where the kernel keeps no count.
uint64_t task_progress(struct task *task);

struct task_status task_status(const struct task *task);

// Both are empty for what is gone. The second leaves out the caller, since a watcher descends from
// its program until it is orphaned.
struct pids threads_of(pid_t pid);
struct pids children_of(pid_t pid, pid_t tid);
void pids_free(struct pids *pids);

// The thread's id, or with `of_process` its process's, in its own PID namespace.
pid_t task_inner_id(const struct task *task, bool of_process);

// Closes a descriptor and sets it to -1, unless there are many to spare.
void descriptor_keep_if_spare(int *descriptor);

#endif
