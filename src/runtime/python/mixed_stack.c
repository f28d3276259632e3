#include "runtime/python/mixed_stack.h"

#include "runtime/core/own_calls.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/core/thread.h"
#include "runtime/python/code_records.h"
#include "runtime/python/discovery.h"
#include "runtime/python/weave.h"
#include "runtime/unwind/reader.h"

#include <pthread.h>

enum {
    STACK_TO_SPARE = 32 << 10
};

// What a thread's `walk_memory` holds.
struct memory {
    size_t arena_number, walks;
    struct python_trail trails[2]; // used in turn
};
_Static_assert(sizeof(struct memory) <= THREAD_WALK_MEMORY, "a thread has the room");

// Needed only during a walk, so it lies at the far end of the thread's signal stack.
struct room {
    uint8_t window[PYTHON_PAGE];
    uintptr_t pointers[ARENA_MAX_DEPTH];
    struct python_call calls[ARENA_MAX_DEPTH];
};

static _Thread_local struct python_states latest_states;

static _Atomic size_t arena_number;

static void start(void) {
    arena_number++;
    python_records_forget();
    if (settings.sample && !settings.no_python)
        python_discover();
}

const struct source_life python_life = {.start = start};

uint16_t mixed_stack_name_module(const struct unwind_module *module) {
    uint16_t id = own_calls_name_module(module);
    python_note_module(id, module);
    return id;
}

// As python_states_hold, without its calls of the kernel: a whole stack keeps Python loaded.
static bool holds_quickly(struct python_walk *walk, uintptr_t self) {
    const struct python_interpreter *python = walk->reader.python;
    return latest_states.count == 1 &&
           python_word(&walk->reader, python->runtime + python->offsets.first_interpreter) ==
               latest_states.sole_interpreter &&
           python_thread_of(walk, latest_states.addresses[0]) == self;
}

// Apart, so that other programs do not get this frame.
__attribute__((noinline)) static void add_python(const struct python_interpreter *python,
                                                 struct room *room, struct unwind_stack *stack) {
    struct thread *thread = this_thread;
    struct memory *memory = (struct memory *)thread->walk_memory;
    struct python_trail *old_trail = &memory->trails[memory->walks++ % 2];
    // Not by its order: any thread may be the first of a record().
    bool is_main = thread->tid == this_process.recorded_pid;
    struct python_walk walk = {.reader = {.python = python, .is_wary = under_valgrind},
                               .calls = room->calls,
                               .window = is_main ? NULL : room->window,
                               .stack = {thread->bounds.low, thread->bounds.high},
                               .old_trail = memory->arena_number == arena_number ? old_trail : NULL,
                               .trail = &memory->trails[memory->walks % 2]};
    walk.trail->count = 0;
    memory->arena_number = arena_number;
    uintptr_t self = (uintptr_t)pthread_self();
    bool holds = stack->end == UNWIND_WHOLE ? holds_quickly(&walk, self)
                                            : python_states_hold(python, self, &latest_states);
    if (holds && python_weave(&walk, &latest_states, stack))
        return;
    latest_states = python_states_of(python, self);
    walk.old_trail = NULL; // one of several states may be lent to another thread
    python_weave(&walk, &latest_states, stack);
}

// NULL while a handler of the program's has taken that stack so far.
static struct room *find_room(void) {
    void *start = this_thread->signal_stack.ss_sp;
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)start;
    return left < sizeof(struct room) + STACK_TO_SPARE ? NULL : start;
}

struct unwind_stack mixed_stack_walk(const void *ucontext, unwind_frame *frames) {
    struct room *room = find_room();
    struct unwind_stack stack = {
        .frames = frames, .pointers = room ? room->pointers : NULL, .capacity = ARENA_MAX_DEPTH};
    unwind_walk(ucontext, this_thread->bounds, &stack);
    python_discover_in(&stack);
    const struct python_interpreter *python = python_found;
    if (python && python_record_interpreter(python) && python->facts.support == PYTHON_SUPPORTED &&
        room && python_may_run(python, &stack))
        add_python(python, room, &stack);
    stack.pointers = NULL;
    return stack;
}

struct python_states mixed_stack_own_states(const struct python_interpreter *python) {
    uintptr_t self = (uintptr_t)pthread_self();
    struct python_states latest = latest_states;
    return python_states_hold(python, self, &latest) ? latest : python_states_of(python, self);
}
