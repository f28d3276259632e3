#include "runtime/timers/library_call.h"

#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/timers/calls.h"
#include "runtime/timers/frequent_calls.h"
#include "runtime/timers/names.h"
#include "runtime/timers/notes.h"
#include "runtime/unwind/modules.h"

#include <errno.h>

bool library_call_is_running(const struct timer *call, uintptr_t stack) {
    const struct unwind_bounds *own = &this_tree->thread->bounds;
    // Another stack, such as a coroutine's, may be gone, and tells nothing by its place.
    if (call->opener <= own->low || call->opener > own->high)
        return stack != call->opener;
    return (stack < call->opener || stack > own->high) &&
           cpu_frame_returns_to(call->opener, stack, library_call_return_address(call->key));
}

// When the jump came is unknown, and the time since is the program's, so the call gets the
// least that any call takes.
void library_call_close_if_left(struct timer_tree *tree, uintptr_t stack) {
    struct timer *open = tree->open;
    if (timer_is_library_call(open) && !library_call_is_running(open, stack))
        timer_close(tree, open, open->stored.started + timer_clock_read_cost());
}

// As a sample's frames are stored.
static uint64_t frame_of_call(uintptr_t return_address) {
    uintptr_t address = return_address - 1;
    struct module module;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    bool named =
        this_process.knows_modules && modules_find(address, SURELY_CODE, &module) && module.id;
    kernel_mask(SIG_SETMASK, mask);
    return named ? (uint64_t)module.id << 48 | (address - module.object.bias) : address;
}

static struct timer *add_call(struct timer_tree *tree, struct timer *parent, timer_key key,
                              const char *name) {
    int saved_errno = errno;
    uint64_t caller = frame_of_call(library_call_return_address(key));
    errno = saved_errno;
    struct timer *timer = timer_add_library_call(tree, parent, key, timer_name_intern(name));
    if (timer)
        LIVE_SET(((struct library_call *)timer)->stored.caller, caller);
    else
        note_misuse(ARENA_MISUSE_NO_ROOM, 0, 0);
    return timer;
}

struct library_call *library_call_begin_in(struct timer_tree *tree, timer_key key, uintptr_t opener,
                                           const char *name) {
    library_call_close_if_left(tree, opener);
    if (timer_is_library_call(tree->open) || tree->open->stored.kind == ARENA_TIMER_OVERFLOW)
        return NULL;
    struct timer *parent = timer_parent_for(tree, 0);
    struct timer *timer = *timer_slot(tree, parent, key) ?: add_call(tree, parent, key, name);
    if (timer) {
        *tree->guess = timer;
        ((struct library_call *)timer)->pace.clock = NULL;
        timer_open(tree, timer, opener, timer_clock());
    }
    return (struct library_call *)timer;
}

// A callback may have left a timer open inside the call, or ended one around it.
void library_call_end_in(struct timer_tree *tree, struct library_call *call) {
    const struct timer *step = tree->open;
    while (step && step != &call->timer && !timer_is_base(step))
        step = step->up;
    if (tree->open == &call->timer && call_is_frequent(call))
        frequent_call_end(tree, call);
    else if (step == &call->timer)
        timer_end_through(tree, &call->timer, timer_clock());
}
