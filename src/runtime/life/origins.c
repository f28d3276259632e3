#include "runtime/life/origins.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"
#include "runtime/python/mixed_stack.h"

#include <ucontext.h>

enum {
    ROOM_TO_WALK = 128 << 10 // bytes of the creator's own stack
};

// Apart, so that a creator without room does not get this frame.
__attribute__((noinline)) static void walk_from_here(struct thread *created) {
    static const struct source walker = {0};
    struct source_turn turn = {0};
    if (!source_begin(&walker, &turn))
        return;
    ucontext_t context;
    struct unwind_stack stack = {.end = UNWIND_BROKEN};
    if (getcontext(&context) == 0)
        stack = mixed_stack_walk(&context, created->frames);
    source_end(&walker, &turn, 0);
    if (stack.end == UNWIND_WHOLE)
        created->launch.origin.depth = stack.depth;
    created->launch.origin.creator_record = this_thread->record;
}

void origin_walk(struct thread *created) {
    const struct thread *creator = this_thread;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (creator && creator->record && arena->clock != ARENA_CLOCK_NONE &&
        created->order < ARENA_MAX_THREADS && here < creator->bounds.high &&
        here > creator->bounds.low + ROOM_TO_WALK)
        walk_from_here(created);
}

void origin_store(struct thread *thread) {
    const struct thread_origin *origin = &thread->launch.origin;
    if (!origin->depth || !thread->record)
        return;
    struct unwind_stack stack = {.frames = thread->frames, .depth = origin->depth};
    arena_ref leaf = stack_tree_leaf(&stack, &thread->previous);
    lock_acquire();
    struct arena_origin *record = leaf ? arena_reserve(ARENA_ORIGIN, sizeof *record) : NULL;
    if (record) {
        record->thread = thread->record;
        record->creator = origin->creator_record;
        record->leaf = leaf;
        arena_publish(&record->record);
    }
    lock_release();
}
