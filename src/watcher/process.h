// Looks at the threads of one process, and records those that are blocked.
#ifndef NESTPROF_WATCHER_PROCESS_H
#define NESTPROF_WATCHER_PROCESS_H

#include "watcher/objects.h"
#include "watcher/pace.h"
#include "watcher/python.h"
#include "watcher/recording.h"
#include "watcher/task.h"
#include "watcher/watcher.h"

enum {
    RECENT_WAITS = 16
};

struct seen_wait {
    uint64_t place;         // a hash of its registers
    uint64_t position;      // of its Python frames, which the registers do not tell apart
    struct arena_wait wait; // its timer is only one that is open on the thread itself
};

struct watched_thread {
    struct task task;
    struct recorded_thread recorded;
    uint64_t sought_among;  // the number of threads started, when the runtime did not know this one
    uint64_t looks_unknown; // since that number last changed
    size_t stack_size;      // the most that a walk has needed
    uint64_t owed_ns, missed_ns; // as in struct look, but since its own last turn
    uint64_t major_faults;
    struct call call;                   // the last in which it was seen
    struct python_states python_states; // as they last were

    // Where it was at the last look, which holds for as long as it has not run.
    uint64_t progress; // 0 when it was not found blocked
    uint64_t still_ns; // for how long it has been found there
    struct arena_wait latest;
    bool stopped;
    unsigned looks_away;                   // since its latest sighting
    arena_ref sighting;                    // its record in the file, or 0
    struct seen_wait recent[RECENT_WAITS]; // that were seen whole
    size_t next_recent;
};

struct watched_process {
    pid_t pid;
    VECTOR(struct watched_thread) threads;
    size_t next_thread;             // to be looked at
    uint64_t found_ns, next_try_ns; // it is left alone for a while if it is not being recorded

    // Of its present image.
    uintptr_t beacon, coroutine_return;
    uint64_t threads_started;
    uint64_t start_unix_ns;
    bool has_inner_ids; // it is in a PID namespace of its own
    struct objects objects;
    struct roll roll;
    struct watched_python python;
    uint64_t resident_bytes, next_reading_ns;
    struct waits_file *file; // NULL until it is known to be recorded
};

struct look {
    const struct watcher_settings *settings;
    uint64_t now_ns;
    uint64_t interval_ns; // that this look stands for
    uint64_t missed_ns;   // before that, in which the watcher itself was stopped

    // The results.
    struct look_result result;
    bool expects_newcomers; // a thread has been started, or one waits for a child
};

void process_add_thread(struct watched_process *process, pid_t tid);

// Drops the threads that have ended.
void process_look(struct watched_process *process, struct look *look);

void process_free(struct watched_process *process);

#endif
