#include "runtime/core/own_calls.h"

#include "layout/arena.h"
#include "runtime/core/modules.h"
#include "runtime/core/string_builder.h"
#include "runtime/unwind/arch.h"

#include <string.h>

enum {
    KNOWN_IDS = 512 // ids follow first use, so libc's are low
};

static bool is_libc[KNOWN_IDS];
static _Atomic uint16_t own_id;
static uintptr_t own_bias, own_start, own_end;

static bool is_part_of_libc(const char *path) {
    static const char *const names[] = {"libc.so",  "libc-2", "libpthread", "libdl",
                                        "ld-linux", "ld-2",   "[vdso]"};
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (string_starts_with(slash ? slash + 1 : path, names[i]))
            return true;
    return false;
}

// A forked child hands the ids out anew, so each naming overrules what was known of that id.
uint16_t own_calls_name_module(const struct unwind_module *module) {
    uint16_t id = modules_name(module);
    uintptr_t here = (uintptr_t)own_calls_trim;
    if (id && id < KNOWN_IDS)
        is_libc[id] = is_part_of_libc(module->path);
    if (here >= module->start && here < module->end) {
        own_bias = module->bias;
        own_start = module->start;
        own_end = module->end;
        own_id = id;
    } else if (id == own_id) {
        own_id = 0;
    }
    return id;
}

static bool is_in_libc(unwind_frame frame) {
    return arena_frame_module(frame) < KNOWN_IDS && is_libc[arena_frame_module(frame)];
}

// We call libc by name, while REAL and the program's handlers are pointers that we are handed.
static bool is_own_call(unwind_frame frame) {
    struct reader code;
    reader_init(&code, own_start, own_end);
    return own_id && arena_frame_module(frame) == own_id &&
           arch_calls_import(&code, own_bias + arena_frame_address(frame) + 1);
}

void own_calls_trim(struct unwind_stack *stack) {
    size_t inner = 0;
    while (inner < stack->depth && is_in_libc(stack->frames[inner]))
        inner++;
    if (inner < stack->depth && inner > 0 && is_own_call(stack->frames[inner])) {
        stack->frames += inner;
        stack->depth -= inner;
    }
}

void own_calls_drop_runtime(struct unwind_stack *stack) {
    while (stack->depth && own_id && arena_frame_module(*stack->frames) == own_id) {
        stack->frames++;
        stack->depth--;
    }
}
