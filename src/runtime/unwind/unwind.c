#include "runtime/unwind/unwind.h"

#include "runtime/unwind/arch.h"
#include "runtime/unwind/files.h"
#include "runtime/unwind/loader.h"
#include "runtime/unwind/recover.h"

enum {
    MOST_RECOVERIES = 8
};

bool unwind_init(unwind_module_namer *name_module) {
    files_init(name_module);
    loader_init();
    return walk_init();
}

void unwind_init_lookup(void) {
    loader_init();
}

void unwind_walk(const void *ucontext, struct unwind_bounds bounds, struct unwind_stack *stack) {
    struct position position = {.interrupted = true};
    arch_registers_from_context(ucontext, &position.registers);
    struct walk walk;
    walk_begin(&walk, &position, bounds, stack);

    enum walk_end end = walk_follow(&walk, &position, stack->capacity);
    stack->recovered = false;
    for (int i = 0; i < MOST_RECOVERIES && end != WALK_ROOT && position.depth < stack->capacity;
         i++) {
        if (!recover(&walk, &position, &end))
            break;
        stack->recovered = true;
    }

    walk_finish(&position, end, stack);
}

bool unwind_is_go(uintptr_t address) {
    struct mapping object;
    return loader_find(address, SURELY_CODE, &object) && object.has_go;
}

const struct link_map *unwind_caller_link(uintptr_t address) {
    struct mapping object;
    return loader_find(address, SURELY_CODE, &object) ? (struct link_map *)object.link : NULL;
}

void unwind_forget_modules(void) {
    files_forget_ids();
}

void unwind_after_fork(void) {
    loader_after_fork();
    files_forget_ids();
}
