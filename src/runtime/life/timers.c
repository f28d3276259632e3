#include "runtime/life/timers.h"

#include "nestprof.h"
#include "runtime/life/fatal_signals.h"
#include "runtime/life/process.h"
#include "runtime/life/threads.h"
#include "runtime/timers/calls.h"
#include "runtime/timers/names.h"
#include "runtime/timers/setup.h"
#include "runtime/timers/snapshot_thread.h"

#include <errno.h>
#include <sys/mman.h>

static _Thread_local bool thread_has_ended;
static _Atomic bool withdrawn;

static void drop_retired_tree(void) {
    struct timer_tree *tree = this_tree;
    _Atomic unsigned *users = tree->retired;
    if (!users)
        return;
    int saved_errno = errno;
    LIVE_SET(this_tree, &no_tree);
    threads_hold(); // until then timers_retire may be at it
    timer_tree_free(tree);
    --*users;
    threads_release();
    errno = saved_errno;
}

void timers_retire(_Atomic unsigned *users) {
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        struct timer_tree *tree = thread->timers;
        LIVE_SET(thread->timers, NULL);
        if (tree && tree->open) {
            ++*users;
            tree->retired = users;
            LIVE_SET(tree->clock_is_counter, false); // which bars the quick way
        } else if (tree) {
            timer_tree_free(tree);
        }
    }
    arena_generation++;
    timer_limits_after_fork();
}

bool timers_are_recorded(void) {
    drop_retired_tree();
    if (this_tree->open)
        return !withdrawn;
    process_start();
    return nestprof_may_record && process_is_recorded();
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
    threads_hold();
    bool ready = process_is_recorded() && thread_adopt_caller() && prepare_tree(this_thread);
    threads_release();
    fatal_signals_guard_all();
    errno = saved_errno;
    return ready ? this_tree : NULL;
}

struct timer_tree *timer_tree_here(void) {
    drop_retired_tree();
    return withdrawn ? NULL : this_tree->open ? this_tree : start_tree();
}

bool timers_are_open(void) {
    const struct timer *timer = this_tree->open;
    return timer && !timer_is_base(timer) && timer->stored.calls > 0;
}

void timers_end_process(void) {
    drop_retired_tree();
    if (this_tree->open)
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
    if (!this_thread)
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
        if (!timer_tree_here())
            return;
        timer_begin_in(this_tree, open->keys[i], UINTPTR_MAX);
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
