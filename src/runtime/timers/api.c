// The functions of nestprof.h.
#include "runtime/sources/cpu/sampler.h"
#include "runtime/timers/calls.h"
#include "runtime/timers/names.h"
#include "runtime/timers/notes.h"

#pragma GCC visibility push(default)
#include "nestprof.h"
#pragma GCC visibility pop

#include <errno.h>
#include <string.h>

int nestprof_may_record = 1;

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

// Comparing with the expected name is quicker than looking the name up.
static bool is_called(const struct timer *timer, const char *name) {
    return timer && name && timer->stored.kind == ARENA_TIMER_PLAIN && !strcmp(timer->text, name);
}

static void begin_by_name(const char *name, uintptr_t opener) {
    struct timer *guess = timer_guess(this_tree);
    if (is_called(guess, name)) {
        timer_begin_guess(this_tree, guess, opener);
        return;
    }
    uint32_t id = id_of(name);
    if (!id)
        return;
    timer_begin_slowly(plain_key(id), opener);
    if (this_tree->open)
        this_tree->open->begun_by_name = true;
}

static void end_by_name(const char *name) {
    const struct timer *open = this_tree->open;
    uint32_t id = is_called(open, name) ? timer_name_id(open) : id_of(name);
    if (id)
        timer_end(plain_key(id));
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
    timer_begin(plain_key((uint32_t)timer), CALLER_STACK);
}

void(nestprof_leave)(nestprof_timer timer) {
    timer_end(plain_key((uint32_t)timer));
}

void nestprof_stage_push(const char *name) {
    // Pops have no name, so ignoring this push would make its pop end the stage around it.
    uint32_t id = id_of(name) ?: id_of("[unnamed]");
    if (!id)
        return;
    timer_begin(timer_key_of(ARENA_TIMER_STAGE, id), CALLER_STACK);
    if (this_tree->open)
        this_tree->open->begun_by_name = true;
}

void nestprof_stage_pop(void) {
    if (nestprof_may_record)
        timer_pop_stage();
}

void nestprof_add_flops(double flops) {
    if (nestprof_may_record)
        timer_add(0, flops);
}

void nestprof_count(const char *counter, double amount) {
    uint32_t id = id_of(counter);
    if (id)
        timer_add(id, amount);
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
