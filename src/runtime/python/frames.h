// Lists the Python frames of a thread that stands still. Signal safe, and never faults. The watcher
// builds this for the addresses of another process.
#ifndef NESTPROF_RUNTIME_PYTHON_FRAMES_H
#define NESTPROF_RUNTIME_PYTHON_FRAMES_H

#include "runtime/python/objects.h"

enum {
    PYTHON_RECENT_CODES = 16,
    PYTHON_REMEMBERED_CODES = 56,
};

struct python_call {
    uint64_t frame; // as in the arena
    // An address in the native frame that runs it, or 0 where the interpreter does not tell.
    uintptr_t anchor;
};

// The code objects that a walk met, in that order. The next walk mostly meets them again, and need
// not try their pages, which would be most of its cost. It still compares their content.
struct python_trail {
    size_t count;
    struct python_met_code {
        uintptr_t object;
        struct python_code code;
        arena_ref record;
    } codes[PYTHON_REMEMBERED_CODES];
};

// For one walk. Start with what is not described zero.
struct python_walk {
    struct python_reader reader;
    struct python_call *calls; // the caller's room for ARENA_MAX_DEPTH; filled innermost first
    size_t count;
    // Room for PYTHON_PAGE bytes, in a thread that another may outlive; else NULL. Python's
    // shutdown unmaps the frames of daemon threads while they run, so the kernel must copy those.
    uint8_t *window;
    uintptr_t window_address;
    struct address_range stack; // the thread's own, which needs no such care
    // Optional: the trail of this thread's previous walk in this arena, and an empty one to fill.
    const struct python_trail *old_trail;
    struct python_trail *trail;
    size_t trail_position;
    struct python_known_code {
        uintptr_t object;
        arena_ref record; // 0 for the interpreter's own glue
    } recent[PYTHON_RECENT_CODES];
};

// Appends the calls of a PyThreadState: all or none, unless the room runs out.
void python_list_calls(struct python_walk *walk, uintptr_t state);

uintptr_t python_thread_of(struct python_walk *walk, uintptr_t state); // its pthread_t

// Of a thread that is inside a call to native code, and so is not changing it. 0 when it has none.
uintptr_t python_innermost_frame(struct python_reader *reader, uintptr_t state);

uintptr_t python_first_argument(struct python_reader *reader, uintptr_t frame);
uintptr_t python_code_of(struct python_reader *reader, uintptr_t frame);

#endif
