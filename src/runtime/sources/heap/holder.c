#include "runtime/sources/heap/holder.h"

#include "layout/heap.h"
#include "other_stack.h"
#include "runtime/core/own_calls.h"
#include "runtime/core/thread.h"
#include "runtime/python/mixed_stack.h"
#include "runtime/timers/calls.h"

enum {
    ROOM_TO_WALK = 64 << 10 // bytes
};

// The picker keeps the budget, since a block cannot wait for a later turn.
const struct source heap_source = {.metrics = HEAP_METRICS,
                                   .extra_values = HEAP_VALUES - HEAP_METRIC_COUNT,
                                   .goes_by_ticks = true};

struct walk {
    struct kept_registers registers;
    struct arena_tally *holder;
};

static void walk_and_find(void *state) {
    struct walk *walk = state;
    struct thread *thread = this_thread;
    ucontext_t context = {0};
    kept_registers_to_context(&walk->registers, &context);
    struct stack_place place = {.stack = mixed_stack_walk(&context, thread->frames),
                                .thread = thread->record,
                                .timer_path = timers_path_of_sample(thread),
                                .previous = &thread->previous};
    own_calls_drop_runtime(&place.stack);
    walk->holder = source_tally(&heap_source, &place);
}

// The program's stack may be tiny. With signals blocked, ours for them is free, unless we are on
// it.
struct arena_tally *holder_of_caller(void) {
    const struct thread *thread = this_thread;
    if (!thread)
        return source_tally(&heap_source, &(struct stack_place){0});
    struct walk walk = {0};
    keep_registers(&walk.registers);
    char *bottom = thread->signal_stack.ss_sp;
    uintptr_t left = (uintptr_t)&walk - (uintptr_t)bottom;
    if (left >= thread->signal_stack.ss_size)
        call_on_stack(walk_and_find, &walk, bottom + thread->signal_stack.ss_size);
    else if (left >= ROOM_TO_WALK)
        walk_and_find(&walk);
    else
        walk.holder = source_tally(&heap_source, &(struct stack_place){0});
    return walk.holder;
}
