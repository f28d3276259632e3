#include "rundir/tables/python_folding.h"

#include "base/text.h"
#include "names/activity.h"
#include "names/python.h"

#include <string.h>

enum python_part python_part_of(const char *file, bool holds_interpreter) {
    if (python_is_interpreter(file))
        return PYTHON_PART_INTERPRETER;
    if (holds_interpreter)
        return PYTHON_PART_HOST;
    if (python_is_bridge(file))
        return PYTHON_PART_BRIDGE;
    return role_of_library(file).owner == OWNER_SYSTEM ? PYTHON_PART_SYSTEM : PYTHON_PART_OTHER;
}

uint32_t folded_path_end(struct folded_path path) {
    if (!path.owes_frame)
        return path.node;
    return table_child(path.table, path.node,
                       profile_named_frame(path.profile, KIND_FUNCTION, PYTHON_INTERPRETER));
}

static void append(struct folded_path *path, uint32_t frame) {
    path->node = table_child(path->table, folded_path_end(*path), frame);
    path->owes_frame = path->in_script = path->in_extension = false;
}

static void append_once(struct folded_path *path, const char *name) {
    uint32_t frame = profile_named_frame(path->profile, KIND_FUNCTION, name);
    if (path->table->nodes.items[path->node].frame != frame)
        append(path, frame);
    path->has_begun = true;
}

uint32_t folded_path_end_in_runtime(struct folded_path path) {
    append_once(&path, OWN_FUNCTION);
    return path.node;
}

static void seal(struct folded_path *path, const char *name) {
    append_once(path, name);
    path->is_sealed = true;
}

static void enter_interpreter(struct folded_path *path, uint32_t frame) {
    if (!path->has_begun) {
        path->node = path->top;
        path->owes_frame = true;
    }
    path->in_interpreter = true;
    switch (python_routine_of(frame_name(path->profile, frame))) {
    case PYTHON_COLLECTS:
        append_once(path, PYTHON_COLLECTOR);
        break;
    case PYTHON_PASSES_GIL:
        seal(path, PYTHON_GIL);
        break;
    case PYTHON_AWAITS_LOCK:
        path->in_lock = true;
        break;
    case PYTHON_EXTENDS:
        if (!path->in_extension) {
            struct frame entry = path->profile->frames.items[frame];
            entry.flags = 0;
            append(path, profile_frame(path->profile, entry));
        }
        path->in_extension = path->has_begun = true;
        break;
    case PYTHON_RUNS_CODE:
        break;
    }
}

static bool is_interpreter_in_host(const struct folded_path *path, uint32_t frame) {
    const struct profile *profile = path->profile;
    const struct function *function = function_of(profile, frame);
    struct frame place = profile->frames.items[frame];
    const char *name = frame_name(path->profile, frame);
    if (function->kind == KIND_NAMELESS || place.flags & FRAME_INLINED || strstr(name, "@plt"))
        return path->in_interpreter;
    if (!path->in_interpreter)
        return python_owns_function(name, "");
    return python_routine_of(name) != PYTHON_RUNS_CODE ||
           python_owns_function(name, text_of(profile, place.file ?: function->file));
}

// A stripped interpreter shows its locks only by what it calls: its one condition variable is the
// GIL's, and a program's locks are semaphores. The standard library builds its events, queues and
// joins on those locks, and there the wait is for another thread.
static bool stands_for_system_call(struct folded_path *path, const char *name) {
    const char *routine = libc_routine(name);
    bool on_condition = text_starts_with(routine, "pthread_cond_") ||
                        text_starts_with(routine, "pthread_mutex_lock") ||
                        text_starts_with(routine, "pthread_mutex_unlock");
    bool on_semaphore = strstr(routine, "sem_") && strstr(routine, "wait");
    if (on_condition && !path->in_lock)
        seal(path, PYTHON_GIL);
    else if ((on_condition || on_semaphore) && path->in_script)
        seal(path, PYTHON_LOCK);
    return path->is_sealed || text_starts_with(routine, "tls_get_addr");
}

static bool starts_process(const struct folded_path *path, uint32_t frame) {
    return text_starts_with(frame_name(path->profile, frame), "__libc_start_") ||
           function_of(path->profile, frame)->kind == KIND_NAMELESS;
}

// A stub that leads to the interpreter, or what its headers inline, such as Py_DECREF.
static bool is_borrowed_from_interpreter(const struct folded_path *path, uint32_t frame) {
    struct frame place = path->profile->frames.items[frame];
    const char *name = frame_name(path->profile, frame), *file = text_of(path->profile, place.file);
    if (place.flags & FRAME_INLINED)
        return python_owns_function(name, "") &&
               (strstr(file, "/include/python3") || strstr(file, "/Include/"));
    return strstr(name, "@plt") && python_owns_function(name, "");
}

void folded_path_add_native(struct folded_path *path, uint32_t frame, enum python_part part) {
    if (path->is_sealed || (part == PYTHON_PART_OTHER && is_borrowed_from_interpreter(path, frame)))
        return;
    if (part == PYTHON_PART_INTERPRETER ||
        (part == PYTHON_PART_HOST && is_interpreter_in_host(path, frame))) {
        enter_interpreter(path, frame);
        return;
    }
    if (part == PYTHON_PART_SYSTEM && path->in_interpreter &&
        stands_for_system_call(path, frame_name(path->profile, frame)))
        return;
    path->in_interpreter = path->in_lock = path->in_script = false;
    if (part == PYTHON_PART_SYSTEM && path->owes_frame && starts_process(path, frame))
        return;
    if (part == PYTHON_PART_BRIDGE && (path->has_begun || path->owes_frame))
        return;
    append(path, frame);
    path->has_begun |= part != PYTHON_PART_SYSTEM && part != PYTHON_PART_BRIDGE;
}

void folded_path_add_python(struct folded_path *path, uint32_t frame) {
    const char *file = text_of(path->profile, function_of(path->profile, frame)->file);
    path->owes_frame = path->is_sealed = path->in_lock = false;
    path->has_begun = path->in_interpreter = true;
    if (python_is_own_wrapper(file))
        return;
    if (python_is_importer(file) || python_is_own(file)) {
        append_once(path, python_is_own(file) ? OWN_FUNCTION : PYTHON_IMPORT);
        return;
    }
    append(path, frame);
    path->in_script = !python_is_standard(file);
}
