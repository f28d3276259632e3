// Reads the state of the runtime in another process, through its beacon. All of it needs
// memory_begin. The process may change meanwhile, so no pointer or loop is trusted.
#ifndef NESTPROF_WATCHER_RECORDING_H
#define NESTPROF_WATCHER_RECORDING_H

#include "base/id_map.h"
#include "base/vector.h"
#include "layout/arena.h"

#include <stdbool.h>
#include <sys/types.h>

struct recording {
    struct arena_header header;
    uintptr_t first_thread;
    uintptr_t python;           // a struct python_interpreter, or 0
    uintptr_t coroutine_return; // the address of a variable
};

// False if there is no beacon of this build at that address, or no arena.
bool recording_read(uintptr_t beacon_address, struct recording *recording);

// A thread's state in the runtime. Zero for one that the runtime does not know.
struct recorded_thread {
    uintptr_t address;
    arena_ref record;
    uintptr_t handle; // its pthread_t
};

// The process's threads as they once were, by the ids that it knows them by. Zero is empty.
struct roll {
    struct id_map index_of;
    VECTOR(uintptr_t) addresses;
};

void roll_call(struct roll *roll, const struct recording *recording); // replaces it
struct recorded_thread roll_find(const struct roll *roll, pid_t tid);
void roll_free(struct roll *roll);

// These two make up what timers_path_of_sample gives. The first is 0 when the thread has no timer
// open, and changes only while it runs; the second is the timer that it works for on its creator.
arena_ref recording_open_timer(struct recorded_thread thread);
arena_ref recording_anchor(struct recorded_thread thread);

#endif
