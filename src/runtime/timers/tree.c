#include "runtime/timers/tree.h"

#include "runtime/core/thread.h"
#include "runtime/core/timer_clock.h"
#include "runtime/timers/anchor.h"
#include "runtime/timers/lateness.h"
#include "runtime/timers/library_call.h"
#include "runtime/timers/names.h"
#include "runtime/timers/setup.h"
#include "runtime/timers/snapshot_thread.h"

#include <errno.h>

enum {
    FIRST_CAPACITY = 512,
    RESERVE = 1 << 16, // past the limit, for overflow timers and bases
};

struct timer_tree no_tree;
_Thread_local struct timer_tree *this_tree = &no_tree;
static uint32_t timer_count;

void timer_limits_after_fork(void) {
    timer_count = 0;
}

static timer_key full_key(const struct timer *timer) {
    return timer->key | (timer->stored.flags & ARENA_TIMER_FROM_ABOVE ? KEY_FROM_ABOVE : 0);
}

static bool rebuild_index(struct timer_tree *tree, size_t capacity, bool keep) {
    struct timer **old = tree->slots, **slots = arena_allocate_private(capacity * sizeof *slots);
    if (!slots)
        return false;
    kernel_hide_from_children(slots, capacity * sizeof *slots);
    size_t old_capacity = tree->capacity;
    tree->slots = slots;
    tree->capacity = capacity;
    for (size_t i = 0; keep && i < old_capacity; i++)
        if (old[i])
            *timer_slot(tree, old[i]->up, full_key(old[i])) = old[i];
    if (old)
        kernel_unmap(old, old_capacity * sizeof *slots);
    return true;
}

bool timer_tree_reset(struct timer_tree *tree) {
    struct timer_setup setup = timer_setup_begin();
    timer_clock_start();
    tree->clock_is_counter = timer_clock_is_counter;
    bool ready = rebuild_index(tree, FIRST_CAPACITY, false);
    tree->count = 0;
    tree->lateness = NULL;
    timer_setup_end(setup);
    return ready;
}

void timer_tree_free(struct timer_tree *tree) {
    if (tree->slots)
        kernel_unmap(tree->slots, tree->capacity * sizeof *tree->slots);
    if (tree->lateness)
        kernel_unmap(tree->lateness, sizeof *tree->lateness);
    kernel_unmap(tree, sizeof *tree);
}

static bool may_add(const struct timer_tree *tree, const struct timer *parent,
                    enum arena_timer_kind kind) {
    if (!tree->thread->record || (parent && !parent->ref) || parent == &tree->last_resort)
        return false;
    if (kind == ARENA_TIMER_BASE || kind == ARENA_TIMER_OVERFLOW)
        return timer_count < ARENA_MAX_TIMERS + RESERVE;
    return timer_count < ARENA_MAX_TIMERS && parent && parent->depth < ARENA_MAX_TIMER_DEPTH;
}

static struct timer *add_record(struct timer_tree *tree, struct timer *parent, timer_key key,
                                enum arena_timer_kind kind, uint32_t name_id) {
    struct timer_name *name = timer_name_of(name_id);
    arena_ref name_ref = timer_name_record(name);
    if ((name_id && !name_ref) ||
        (2 * tree->count >= tree->capacity && !rebuild_index(tree, 2 * tree->capacity, true)))
        return NULL;
    struct timer *timer = arena_reserve(
        ARENA_TIMER, kind == ARENA_TIMER_MPI ? sizeof(struct library_call) : sizeof *timer);
    if (!timer)
        return NULL;
    timer->stored.parent = parent ? parent->ref : 0;
    timer->stored.name = name_ref;
    timer->stored.thread = tree->thread->record;
    timer->stored.kind = (uint16_t)kind;
    timer->stored.flags = key & KEY_FROM_ABOVE ? ARENA_TIMER_FROM_ABOVE : 0;
    timer->key = key & ~KEY_FROM_ABOVE;
    timer->up = parent;
    timer->text = name ? name->text : "";
    timer->depth = parent ? parent->depth + (kind != ARENA_TIMER_BASE) : 0;
    timer->ref = arena_publish(&timer->stored.record);
    timer_count++;
    tree->count++;
    return *timer_slot(tree, parent, key) = timer;
}

static struct timer *add_child(struct timer_tree *tree, struct timer *parent, timer_key key,
                               enum arena_timer_kind kind, uint32_t name) {
    if (!may_add(tree, parent, kind))
        return NULL;
    int saved_errno = errno;
    bool parallel = in_parallel_region();
    struct timer_setup setup = timer_setup_begin();
    struct timer *timer = tree->retired ? NULL : add_record(tree, parent, key, kind, name);
    if (timer)
        timer->in_parallel_region = parallel;
    timer_setup_end(setup);
    if (kind != ARENA_TIMER_BASE)
        snapshot_thread_enlist();
    errno = saved_errno;
    return timer;
}

struct timer *timer_add_child(struct timer_tree *tree, struct timer *parent, timer_key key) {
    return add_child(tree, parent, key, (uint16_t)(key >> 32), (uint32_t)key);
}

struct timer *timer_add_library_call(struct timer_tree *tree, struct timer *parent, timer_key key,
                                     uint32_t name) {
    return add_child(tree, parent, key, ARENA_TIMER_MPI, name);
}
