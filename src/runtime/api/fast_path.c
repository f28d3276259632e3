#include "runtime/api/fast_path.h"

#include "runtime/life/timers.h"
#include "runtime/timers/calls.h"
#include "runtime/timers/names.h"
#include "runtime/timers/notes.h"

struct library_call *nestprof_private_call_begin(timer_key key, uintptr_t opener,
                                                 const char *name) {
    struct timer_tree *tree = timer_tree_here();
    return tree ? library_call_begin_in(tree, key, opener, name) : NULL;
}

void nestprof_private_call_end(struct library_call *call) {
    library_call_end_in(this_tree, call);
}

void nestprof_private_call_review(struct library_call *call) {
    call_pace_review(call);
}

void nestprof_private_no_room(void) {
    if (timers_are_recorded())
        note_misuse(ARENA_MISUSE_NO_ROOM, 0, 0);
}

void nestprof_private_continue_call(void) {
    struct timer *open = this_tree->open;
    if (open && open->stored.calls && !this_tree->hidden_depth)
        LIVE_SET(open->stored.calls, open->stored.calls - 1);
}

uint64_t nestprof_private_clock(void) {
    return timer_tree_here() ? timer_clock() : 0;
}

void nestprof_private_leave_at(uint32_t name, uint64_t when) {
    struct timer_tree *tree = timer_tree_here();
    if (!tree)
        return;
    uint64_t started = tree->open->stored.started;
    timer_end_in(tree, timer_key_of(ARENA_TIMER_PLAIN, name), when > started ? when : started);
}

void nestprof_private_continue_from(uint32_t name, uint64_t when) {
    struct timer *open = this_tree->open;
    if (!open || timer_name_id(open) != name)
        return;
    nestprof_private_continue_call();
    if (when && when < open->stored.started) {
        LIVE_SET(open->stored.time, open->stored.time + 2 * (open->stored.started - when));
        LIVE_SET(open->stored.started, when);
    }
}

uint32_t nestprof_private_name_find(const char *text) {
    return timer_name_find(text);
}

const char *nestprof_private_name_text(uint32_t name) {
    const struct timer_name *known = timer_name_of(name);
    return known ? known->text : NULL;
}
