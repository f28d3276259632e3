// The functions of nestprof.h.
#include "runtime/api/fast_path.h"
#include "runtime/life/timers.h"
#include "runtime/sources/cpu/sampler.h"
#include "runtime/timers/calls.h"
#include "runtime/timers/names.h"
#include "runtime/timers/notes.h"

#pragma GCC visibility push(default)
#include "nestprof.h"
#pragma GCC visibility pop

#include <errno.h>
#include <string.h>

// 0 when there is nothing to record.
static uint32_t id_of(const char *name) {
    if (!timers_are_recorded())
        return 0;
    if (name && *name)
        return timer_name_intern(name);
    note_misuse(ARENA_MISUSE_NO_NAME, 0, 0);
    return 0;
}

static timer_key plain_key(uint32_t id) {
    return timer_key_of(ARENA_TIMER_PLAIN, id);
}

static __attribute__((noinline)) void begin_slowly(timer_key key, uintptr_t opener) {
    struct timer_tree *tree = this_tree;
    bool in_place = tree->open && !tree->retired && opener <= tree->open->opener;
    struct timer *timer = in_place ? timer_look_up(tree, key) : NULL;
    if (timer)
        timer_open(tree, timer, opener, timer_clock());
    else if (timer_tree_here())
        timer_begin_in(this_tree, key, opener);
}

static inline void begin_guess(struct timer_tree *tree, struct timer *guess, uintptr_t opener) {
    if (!timer_try_begin(tree, guess, opener, opener <= tree->open->opener))
        begin_slowly(guess->key, opener);
}

static inline void begin(timer_key key, uintptr_t opener) {
    struct timer_tree *tree = this_tree;
    struct timer *guess = timer_guess(tree);
    if (LIKELY(guess && guess->key == key))
        begin_guess(tree, guess, opener);
    else
        begin_slowly(key, opener);
}

// A thread that is not recorded reads no clock: the program may have forbidden that.
static __attribute__((noinline)) void end_slowly(timer_key key) {
    struct timer_tree *tree = this_tree;
    if (tree->open && !tree->retired && tree->open->key == key)
        timer_close(tree, tree->open, timer_clock());
    else if (timer_tree_here())
        timer_end_in(this_tree, key, timer_clock());
}

static inline void end(timer_key key) {
    struct timer_tree *tree = this_tree;
    struct timer *open = tree->open;
    if (!LIKELY(open && open->key == key) || !timer_try_end(tree, open))
        end_slowly(key);
}

// Comparing with the expected name is quicker than looking the name up.
static bool is_called(const struct timer *timer, const char *name) {
    return timer && name && timer->stored.kind == ARENA_TIMER_PLAIN && !strcmp(timer->text, name);
}

static void begin_by_name(const char *name, uintptr_t opener) {
    struct timer *guess = timer_guess(this_tree);
    if (is_called(guess, name)) {
        begin_guess(this_tree, guess, opener);
        return;
    }
    uint32_t id = id_of(name);
    if (!id)
        return;
    begin_slowly(plain_key(id), opener);
    if (this_tree->open)
        this_tree->open->begun_by_name = true;
}

static void end_by_name(const char *name) {
    struct timer_tree *tree = this_tree;
    struct timer *open = tree->open;
    bool is_open = is_called(open, name);
    if (is_open && timer_try_end(tree, open))
        return;
    uint32_t id = is_open ? timer_name_id(open) : id_of(name);
    if (id)
        end(plain_key(id));
}

void(nestprof_begin)(const char *name) {
    begin_by_name(name, CALLER_STACK);
}

void(nestprof_end)(const char *name) {
    end_by_name(name);
}

nestprof_timer nestprof_register(const char *name) {
    uint32_t id = nestprof_may_record ? id_of(name) : 0;
    return (nestprof_timer)(id ? id : NAME_MISSING);
}

void(nestprof_enter)(nestprof_timer timer) {
    begin(plain_key((uint32_t)timer), CALLER_STACK);
}

void(nestprof_leave)(nestprof_timer timer) {
    end(plain_key((uint32_t)timer));
}

void nestprof_stage_push(const char *name) {
    // Pops have no name, so ignoring this push would make its pop end the stage around it.
    uint32_t id = id_of(name) ?: id_of("[unnamed]");
    if (!id)
        return;
    begin(timer_key_of(ARENA_TIMER_STAGE, id), CALLER_STACK);
    if (this_tree->open)
        this_tree->open->begun_by_name = true;
}

void nestprof_stage_pop(void) {
    if (nestprof_may_record && timer_tree_here())
        timer_pop_stage(this_tree);
}

void nestprof_add_flops(double flops) {
    if (nestprof_may_record && timer_tree_here())
        timer_add(this_tree, 0, flops);
}

void nestprof_count(const char *counter, double amount) {
    uint32_t id = id_of(counter);
    if (id && timer_tree_here())
        timer_add(this_tree, id, amount);
}

void nestprof_label(const char *key, const char *value) {
    uint32_t id = id_of(key);
    if (id)
        note_label(id, value && *value ? timer_name_intern(value) : 0);
}

static void set_paused(bool paused) {
    int saved_errno = errno;
    if (timers_are_recorded())
        sampler_set_paused(paused);
    errno = saved_errno;
}

void nestprof_start(void) {
    set_paused(false);
}

void nestprof_stop(void) {
    set_paused(true);
}
