// Gives the stack of a blocked thread its Python frames, with the runtime's own walker. All of it
// needs memory_begin.
#ifndef NESTPROF_WATCHER_PYTHON_H
#define NESTPROF_WATCHER_PYTHON_H

#include "runtime/python/weave.h"
#include "watcher/waits_file.h"

// A process's interpreter. Zero until the runtime has found one.
struct watched_python {
    bool is_copied;
    struct python_interpreter interpreter;
};

// Copies what the runtime knows, once, and describes it in the file. `address` may be 0.
void python_adopt(struct watched_python *python, uintptr_t address, struct waits_file *file);

// Whether a native stack may have Python frames. Needs objects_select.
bool python_is_in(const struct watched_python *python, const struct unwind_stack *stack);

// Reads what a thread changes in its frames, so that memory_hold can keep it. Returns a hash of
// their code and instructions, or 0 when there are none.
uint64_t python_position(const struct watched_python *python, const struct python_states *states);

// The stack needs its pointers. Code that is new goes into the file. Needs objects_select.
void python_add_frames(const struct watched_python *python, const struct python_states *states,
                       struct waits_file *file, struct unwind_stack *stack);

#endif
