#include "runtime/timers/lifecycle.h"

#include "nestprof.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/signals/fatal_signals.h"
#include "runtime/timers/calls.h"
#include "runtime/timers/mpi.h"
#include "runtime/timers/names.h"
#include "runtime/timers/setup.h"
#include "runtime/timers/snapshot_thread.h"

#include <errno.h>
#include <sys/mman.h>

static struct timer_tree no_tree;
_Thread_local struct timer_tree *this_tree = &no_tree;
static _Thread_local bool thread_has_ended;
static _Atomic bool withdrawn;

bool timers_are_recorded(void) {
    if (this_tree->open)
        return !withdrawn;
    process_start();
    return nestprof_may_record && process_is_recorded();
}

void timer_tree_use_base(struct timer_tree *tree, struct timer *anchor) {
    struct timer *base = timer_child(tree, anchor, timer_key_of(ARENA_TIMER_BASE, 0));
    base = base ? base : &tree->spare_base;
    // A worker must look for its anchor before each outermost timer.
    base->opener = tree->thread->launch.origin.creator ? 0 : UINTPTR_MAX;
    tree->guess = &base->first;
    LIVE_SET(tree->open, base);
}

static struct timer_tree *allocate_tree(void) {
    struct timer_setup setup = timer_setup_begin();
    struct timer_tree *tree = arena_allocate_private(sizeof *tree);
    timer_setup_end(setup);
    return tree;
}

static bool prepare_tree(struct thread *thread) {
    struct timer_tree *tree = thread->timers ?: allocate_tree();
    if (!tree)
        return false;
    // A child of a bare clone runs no handler of ours, and has no arena to point into.
    syscall(SYS_madvise, tree, sizeof *tree, MADV_WIPEONFORK);
    LIVE_SET(thread->timers, tree);
    tree->thread = thread;
    // Threads that share a record share timers too, so that ended ones take no room.
    if ((tree->record != thread->record || !tree->slots) && !timer_tree_reset(tree))
        return false;
    tree->record = thread->record;
    tree->anchored_at = 0;
    timer_tree_use_base(tree, NULL);
    this_tree = tree;
    return true;
}

static struct timer_tree *start_tree(void) {
    if (thread_has_ended || !timers_are_recorded())
        return NULL;
    int saved_errno = errno;
    struct thread *stranger = this_thread ? NULL : thread_prepare(&(struct thread_launch){0});
    if (stranger)
        thread_begin(stranger);
    bool ready = this_thread && prepare_tree(this_thread);
    fatal_signals_guard_all();
    errno = saved_errno;
    return ready ? this_tree : NULL;
}

struct timer_tree *timer_tree_here(void) {
    return withdrawn ? NULL : this_tree->open ? this_tree : start_tree();
}

arena_ref timers_path_of_sample(struct thread *thread) {
    const struct timer *timer = this_tree->open;
    // The handler may be on another stack, so its own stack pointer tells nothing.
    if (timer && timer_is_mpi(timer) && !mpi_call_is_running(timer, 0))
        timer = timer->up;
    if (!timer || timer_is_base(timer))
        timer = anchor_find(thread, 0);
    return timer ? timer->ref : 0;
}

bool timers_are_open(void) {
    const struct timer *timer = this_tree->open;
    return timer && !timer_is_base(timer) && timer->stored.calls > 0;
}

void timers_end_process(void) {
    if (this_tree != &no_tree && this_tree->open) // reading no_tree would be a page fault
        timer_end_all(this_tree);
}

void timers_end_thread(void) {
    timers_end_process();
    LIVE_SET(this_tree->open, NULL);
    this_tree = &no_tree;
    thread_has_ended = true;
    snapshot_thread_discharge();
}

void timers_withdraw(void) {
    withdrawn = true;
    this_tree = &no_tree;
    snapshot_thread_stop();
}

// The child cannot see the arena, so it is told which timers were open.
void timers_before_fork(void) {
    // Each page that is written between two forks costs a fault.
    if (!this_thread || (!this_tree->open && !this_thread->inherited.count))
        return;
    struct inherited_timers *open = &this_thread->inherited;
    open->count = 0;
    for (const struct timer *timer = this_tree->open; timer; timer = timer->up)
        open->count += timer_name_id(timer) != 0;
    size_t level = open->count;
    for (const struct timer *timer = this_tree->open; timer; timer = timer->up)
        if (timer_name_id(timer) && --level < MAX_INHERITED_TIMERS)
            open->keys[level] = timer->key;
}

static void begin_inherited_timers(void) {
    const struct inherited_timers *open = this_thread ? &this_thread->inherited : NULL;
    for (size_t i = 0; open && i < open->count && i < MAX_INHERITED_TIMERS; i++) {
        timer_begin_slowly(open->keys[i], UINTPTR_MAX);
        if (!this_tree->open)
            return;
        // The parent has counted the call.
        LIVE_SET(this_tree->open->stored.calls, 0);
        LIVE_SET(this_tree->open->stored.flags, ARENA_TIMER_INHERITED);
    }
}

void timers_after_fork(void) {
    arena_generation++;
    timer_limits_after_fork();
    this_tree = &no_tree;
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->timers)
            *thread->timers = (struct timer_tree){0};
    snapshot_thread_hold_after_fork();
    begin_inherited_timers();
    snapshot_thread_release_after_fork();
}
