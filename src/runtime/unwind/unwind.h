// Turns an interrupted thread's registers into its call stack, from .eh_frame alone.
#ifndef NESTPROF_RUNTIME_UNWIND_UNWIND_H
#define NESTPROF_RUNTIME_UNWIND_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A loaded ELF object. The pointers are valid only during the call that receives it.
struct unwind_module {
    const char *path; // absolute where that can be known; "[vdso]" for the vDSO
    const uint8_t *build_id;
    size_t build_id_size; // 0 when the object has none
    uintptr_t start, end; // load range
    uintptr_t bias;       // load address minus ELF address
};

// Names a module the first time a stack touches it, with an id from 1 to 65533 (0: cannot).
// Runs in the signal handler, possibly on several threads at once.
typedef uint16_t unwind_module_namer(const struct unwind_module *module);

// A frame is a module id in the top 16 bits over the ELF address of an instruction in the frame:
// the interrupted one, or the last byte of a call. Module 0 holds absolute addresses.
typedef uint64_t unwind_frame;

enum unwind_end {
    UNWIND_WHOLE,     // reached the start of the thread
    UNWIND_BROKEN,    // found no way past the last frame
    UNWIND_TRUNCATED, // ran out of room
};

struct unwind_stack {
    unwind_frame *frames; // the caller's buffer; filled leaf first
    uintptr_t *pointers;  // another, for each frame's stack pointer; or NULL
    size_t capacity;
    size_t depth;
    enum unwind_end end;
    bool recovered; // a frame without usable unwind data was passed by scanning the stack
};

// The thread's own stack, which is read directly. Zero when unknown. Memory outside it (a
// coroutine, an alternate stack) is checked before it is read.
struct unwind_bounds {
    uintptr_t low, high;
};

// Call once, before any walk. Cheap: it reads no module. False when memory is short.
bool unwind_init(unwind_module_namer *name_module);
// In its place, where there will be no walks: enough for unwind_caller_link.
void unwind_init_lookup(void);

// Has the unwinder open files only inside calls of `wrapper`. Optional; call before any walk.
typedef void unwind_file_wrapper(void (*work)(void *), void *argument);
void unwind_wrap_file_use(unwind_file_wrapper *wrapper);

// Walks from a handler's ucontext_t. Signal safe; never faults, blocks or allocates from the heap.
void unwind_walk(const void *ucontext, struct unwind_bounds bounds, struct unwind_stack *stack);

// Whether the object that holds this code was built by Go. Signal safe.
bool unwind_is_go(uintptr_t address);

// The loader's record of the object that is calling us from `address`, or NULL. Signal safe.
const struct link_map *unwind_caller_link(uintptr_t address);

// Bracket the real dlclose, so that no walk trusts what it knew of an object that may be gone.
void unwind_before_unload(void);
void unwind_after_unload(void);

enum {
    UNWIND_NAMESPACES = 16
};

// Tells of a namespace of dlmopen, which glibc lists for us only from 2.35 on. Not signal safe.
struct link_map;
void unwind_note_namespace(size_t id, const struct link_map *member);

// In a forked child, before any walk: every module will be named again.
void unwind_after_fork(void);

// Every module is named anew, as unwind_after_fork has it too.
void unwind_forget_modules(void);

// Says that the libraries that were there at unwind_init may be unloaded too.
void unwind_note_late_start(void);

#endif
