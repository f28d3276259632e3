#include "runtime/api/fast_path.h"

#include "runtime/life/timers.h"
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
