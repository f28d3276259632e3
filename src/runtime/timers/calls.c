#include "runtime/timers/calls.h"

#include "runtime/arch/quiet_math.h"
#include "runtime/core/thread.h"
#include "runtime/timers/library_call.h"
#include "runtime/timers/names.h"
#include "runtime/timers/notes.h"

// Far from the end of a double, so that no sum becomes infinite.
#define LARGEST_AMOUNT 1e40

static bool is_overflow(const struct timer *timer) {
    return timer->stored.kind == ARENA_TIMER_OVERFLOW;
}

static bool has_valid_name(timer_key key) {
    uint32_t id = (uint32_t)key;
    if (id == NAME_OVERFLOW || timer_name_of(id))
        return true;
    if (id != NAME_MISSING)
        note_misuse(ARENA_MISUSE_BAD_HANDLE, 0, 0);
    return false;
}

void timer_tree_use_base(struct timer_tree *tree, struct timer *anchor) {
    struct timer *base = timer_child(tree, anchor, timer_key_of(ARENA_TIMER_BASE, 0));
    base = base ? base : &tree->spare_base;
    // A worker must look for its anchor before each outermost timer.
    base->opener = tree->thread->launch.origin.creator ? 0 : UINTPTR_MAX;
    tree->guess = &base->first;
    LIVE_SET(tree->open, base);
}

static void move_to_anchor(struct timer_tree *tree, timer_key key) {
    struct timer *anchor = anchor_find(tree->thread, key);
    if (anchor != tree->open->up)
        timer_tree_use_base(tree, anchor);
    tree->anchored_at = tree->began_at = timer_clock();
}

struct timer *timer_parent_for(struct timer_tree *tree, timer_key key) {
    if (!tree->open->opener && timer_is_base(tree->open) && !anchor_is_fresh(tree, timer_clock()))
        move_to_anchor(tree, key);
    return tree->open;
}

static struct timer *overflow_under(struct timer_tree *tree, struct timer *parent) {
    timer_key key = timer_key_of(ARENA_TIMER_OVERFLOW, 0);
    struct timer *timer = timer_child(tree, parent, key);
    if (timer)
        return timer;
    note_misuse(ARENA_MISUSE_NO_ROOM, 0, 0);
    tree->last_resort = (struct timer){
        .stored.kind = ARENA_TIMER_OVERFLOW, .key = key, .up = parent, .ref = parent->ref};
    return &tree->last_resort;
}

// The function that began `timer` is gone. Either the program ends it from elsewhere, or a jump has
// skipped its end; which, we learn only when it closes.
static void note_function_left(struct timer *timer) {
    if (timer->left_at >= timer->stored.started)
        return;
    timer->outlives_function |= timer->left_at && !(timer->stored.flags & ARENA_TIMER_ABANDONED);
    timer->left_at = timer_clock();
}

void timer_begin_in(struct timer_tree *tree, timer_key key, uintptr_t opener) {
    if (!has_valid_name(key))
        return;
    if (is_overflow(tree->open)) {
        tree->hidden_depth++;
        return;
    }
    library_call_close_if_left(tree, opener);
    struct timer *parent = timer_parent_for(tree, key);
    bool from_above =
        opener > parent->opener && !timer_is_base(parent) && !timer_is_library_call(parent);
    if (from_above)
        note_function_left(parent);
    struct timer *timer = timer_child(tree, parent, key | (from_above ? KEY_FROM_ABOVE : 0));
    if (timer && !from_above)
        *tree->guess = timer;
    timer = timer ? timer : overflow_under(tree, parent);
    timer_open(tree, timer, opener, timer_clock());
}

static uint32_t *pops_owed_in(struct timer_tree *tree, const struct timer *timer) {
    size_t level = 0;
    for (; !timer_is_base(timer) && level + 1 < STAGE_LEVELS; timer = timer->up)
        level += timer->stored.kind == ARENA_TIMER_STAGE;
    return &tree->pops_owed[level];
}

// Ends the open timer, whose own end has not come.
static void cut_short(struct timer_tree *tree, enum arena_misuse_kind misuse, uint32_t by,
                      uint64_t now) {
    struct timer *timer = tree->open;
    if (timer_is_library_call(timer)) {
        library_call_close_if_left(tree, CALLER_STACK);
        if (tree->open == timer)
            timer_close(tree, timer, now);
        return;
    }
    // An exit from within a wrapper's timer looks like a jump, and is the likelier of the two.
    bool wrapped = misuse == ARENA_MISUSE_LEFT_OPEN && timer->begun_by_name;
    bool abandoned = timer->left_at >= timer->stored.started && !timer->outlives_function &&
                     !wrapped && !(timer->stored.flags & ARENA_TIMER_INHERITED);
    if (abandoned)
        LIVE_SET(timer->stored.flags, timer->stored.flags | ARENA_TIMER_ABANDONED);
    if (timer->stored.kind == ARENA_TIMER_STAGE) {
        uint32_t *inside = pops_owed_in(tree, timer), owed = *inside + 1;
        *inside = 0;
        *pops_owed_in(tree, timer->up) += owed;
    }
    timer_close(tree, timer, abandoned ? timer->left_at : now);
    if (!is_overflow(timer) && !(timer->stored.flags & ARENA_TIMER_INHERITED))
        note_misuse(misuse, timer_name_id(timer), by);
}

void timer_end_through(struct timer_tree *tree, struct timer *timer, uint64_t now) {
    tree->hidden_depth = 0;
    while (tree->open != timer)
        cut_short(tree, ARENA_MISUSE_CUT_SHORT, timer_name_id(timer), now);
    timer_close(tree, timer, now);
}

// Inside an overflow timer names are not kept, so begins and ends are only counted.
static bool end_in_overflow(struct timer_tree *tree, uint64_t now) {
    if (!is_overflow(tree->open))
        return false;
    if (tree->hidden_depth)
        tree->hidden_depth--;
    else
        timer_close(tree, tree->open, now);
    return true;
}

void timer_end_in(struct timer_tree *tree, timer_key key, uint64_t now) {
    if (!has_valid_name(key) || end_in_overflow(tree, now))
        return;
    struct timer *timer = tree->open;
    while (!timer_is_base(timer) && timer->key != key)
        timer = timer->up;
    if (timer_is_base(timer))
        note_misuse(ARENA_MISUSE_NOT_OPEN, (uint32_t)key, 0);
    else
        timer_end_through(tree, timer, now);
}

void timer_pop_stage(struct timer_tree *tree) {
    uint64_t now = timer_clock();
    if (end_in_overflow(tree, now))
        return;
    struct timer *stage = tree->open;
    while (!timer_is_base(stage) && stage->stored.kind != ARENA_TIMER_STAGE)
        stage = stage->up;
    uint32_t *owed = pops_owed_in(tree, stage);
    if (*owed)
        --*owed;
    else if (timer_is_base(stage))
        note_misuse(ARENA_MISUSE_NO_STAGE, 0, 0);
    else
        timer_end_through(tree, stage, now);
}

void timer_add(struct timer_tree *tree, uint32_t counter, double amount) {
    library_call_close_if_left(tree, CALLER_STACK);
    struct timer *timer = timer_parent_for(tree, 0);
    if (!quiet_is_within(amount, LARGEST_AMOUNT)) {
        note_misuse(ARENA_MISUSE_BAD_AMOUNT, counter ? counter : timer_name_id(timer), 0);
        return;
    }
    if (timer == &tree->last_resort)
        timer = timer->up;
    if (counter)
        timer = timer_child(tree, timer, timer_key_of(ARENA_TIMER_COUNTER, counter));
    if (!timer) {
        note_misuse(ARENA_MISUSE_NO_ROOM, 0, 0);
        return;
    }
    double sum = quiet_add(timer->stored.amount, amount);
    __atomic_store(&timer->stored.amount, &sum, __ATOMIC_RELAXED);
}

void timer_end_all(struct timer_tree *tree) {
    uint64_t now = timer_clock();
    while (!timer_is_base(tree->open))
        cut_short(tree, ARENA_MISUSE_LEFT_OPEN, 0, now);
    tree->hidden_depth = tree->pops_owed[0] = 0;
}

arena_ref timers_path_of_sample(struct thread *thread) {
    const struct timer *timer = this_tree->retired ? NULL : this_tree->open;
    // The handler may be on another stack, so its own stack pointer tells nothing.
    if (timer && timer_is_library_call(timer) && !library_call_is_running(timer, 0))
        timer = timer->up;
    if (!timer || timer_is_base(timer))
        timer = anchor_find(thread, 0);
    return timer ? timer->ref : 0;
}
