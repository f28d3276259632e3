#include "runtime/python/thread_names.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"
#include "runtime/python/attributes.h"
#include "runtime/python/discovery.h"
#include "runtime/python/frames.h"
#include "runtime/python/mixed_stack.h"

#include <string.h>

enum {
    NAME_SIZE = 256,
    PATH_SIZE = 512,
    MOST_NAMES = 64, // of one thread, which then keeps the last of them
};

static const struct python_interpreter *supported_python(void) {
    const struct python_interpreter *python = python_found;
    return python && python->facts.support == PYTHON_SUPPORTED ? python : NULL;
}

static bool is_method_of_thread(struct python_reader *reader, uintptr_t code,
                                const char *qualified_name) {
    const struct python_offsets *at = &reader->python->offsets;
    const char *name =
        reader->python->facts.minor < 11 ? strchr(qualified_name, '.') + 1 : qualified_name;
    char text[PATH_SIZE];
    if (python_word(reader, code + at->object.type) != reader->python->code_type ||
        !python_read_text(reader, python_word(reader, code + at->code.name), text, sizeof text) ||
        strcmp(text, name) != 0 ||
        !python_read_text(reader, python_word(reader, code + at->code.file), text, sizeof text))
        return false;
    const char *slash = strrchr(text, '/');
    return !strcmp(slash ? slash + 1 : text, "threading.py");
}

// Apart, so that other programs do not get this frame.
__attribute__((noinline)) static uintptr_t find_starting(const struct python_interpreter *python) {
    struct python_states states = mixed_stack_own_states(python);
    // A shutdown may unmap a daemon thread's frames, but leaves their code.
    struct python_reader wary = {.python = python, .is_wary = true}, quick = {.python = python};
    for (size_t i = 0; i < states.count; i++) {
        uintptr_t frame = python_innermost_frame(&wary, states.addresses[i]);
        if (is_method_of_thread(&quick, python_code_of(&wary, frame), "Thread.start"))
            return python_first_argument(&wary, frame);
    }
    return 0;
}

uintptr_t python_starting_thread(void) {
    const struct python_interpreter *python = supported_python();
    return python ? find_starting(python) : 0;
}

// For a thread that was running before the recording began.
static uintptr_t find_running(const struct python_interpreter *python, uintptr_t handle) {
    struct python_states states = python_states_of(python, handle);
    struct python_reader reader = {.python = python, .is_wary = true};
    uintptr_t frame = states.count ? python_innermost_frame(&reader, states.addresses[0]) : 0;
    for (size_t depth = 0; frame && depth < ARENA_MAX_DEPTH; depth++) {
        if (is_method_of_thread(&reader, python_code_of(&reader, frame), "Thread._bootstrap"))
            return python_first_argument(&reader, frame);
        frame = python_word(&reader, frame + python->offsets.frame.previous);
    }
    return 0;
}

// A thread that is ending no longer holds its object, which may have been freed or reused.
static bool was_its_name(struct python_reader *reader, const struct thread *thread,
                         uintptr_t name) {
    uintptr_t object = thread->python.object;
    return python_is_number(reader, python_attribute(reader, object, "_native_id"),
                            (uint32_t)thread->tid) &&
           python_attribute(reader, object, "_name") == name && python_is_alive(reader, object);
}

static bool is_latest(const struct python_identity *identity, const char *text) {
    return identity->name &&
           !strcmp(((const struct arena_thread_name *)arena_at(identity->name))->text, text);
}

static void record(struct thread *thread, const char *text) {
    size_t size = strlen(text) + 1;
    struct arena_thread_name *name = arena_reserve(ARENA_THREAD_NAME, sizeof *name + size);
    if (!name)
        return;
    name->thread = thread->record;
    memcpy(name->text, text, size);
    thread->python.name = arena_publish(&name->record);
    thread->python.name_count++;
}

// Before its routine runs, a thread holds its object, which does not yet know the thread's id.
__attribute__((noinline)) static void read_name(struct thread *thread, bool is_starting) {
    struct python_reader reader = {.python = python_found, .is_wary = true};
    uintptr_t name = python_attribute(&reader, thread->python.object, "_name");
    char text[NAME_SIZE];
    if (python_is_text(&reader, name) && python_read_text(&reader, name, text, sizeof text) &&
        !is_latest(&thread->python, text) && (is_starting || was_its_name(&reader, thread, name)))
        record(thread, text);
}

void python_update_thread_name(struct thread *thread) {
    if (thread->python.object && thread->python.name_count < MOST_NAMES)
        read_name(thread, false);
}

static void begin_thread(struct thread *thread, uint64_t entered_ns) {
    (void)entered_ns;
    const struct python_interpreter *python = supported_python();
    uintptr_t object = thread->launch.python_thread;
    thread->launch.python_thread = 0; // the thread that a fork keeps is its process's first
    thread->python = (struct python_identity){0};
    if (!python || !thread->record || thread->order >= ARENA_MAX_THREADS)
        return;
    if (thread->found && thread->handle)
        object = find_running(python, thread->handle);
    if (!object)
        return;
    lock_acquire();
    thread->python.object = object;
    read_name(thread, !thread->found);
    lock_release();
}

static void end_thread(struct thread *thread) {
    if (!thread->python.object)
        return;
    lock_acquire();
    python_update_thread_name(thread);
    thread->python.object = 0;
    lock_release();
}

static void update_all(void) {
    if (!python_found)
        return;
    lock_acquire();
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->running)
            python_update_thread_name(thread);
    lock_release();
}

const struct source_life python_names_life = {
    .begin_thread = begin_thread, .end_thread = end_thread, .close = update_all};
