#include "runtime/sources/cpu/sampler.h"

#include "cpu.h"
#include "runtime/core/arena.h"
#include "runtime/core/helper_time.h"
#include "runtime/core/lock.h"
#include "runtime/core/own_calls.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/timers/calls.h"

enum {
    SAMPLES_PER_NAME_UPDATE = 256
};

static _Atomic bool closed;
static uint64_t accounted_ns;            // all that is in the arena, placed or not
static _Atomic uint64_t departed_cpu_ns; // of the known threads that have ended, and of helpers

static bool is_counting(void) {
    return settings.sample && !closed && !settings.paused;
}

static struct arena_unplaced *unplaced_of(const struct thread *thread) {
    return thread->record ? &((struct arena_thread *)arena_at(thread->record))->unplaced
                          : &arena->unplaced;
}

static void store_as_own(const struct thread *thread, uint64_t ns) {
    struct arena_thread *record = thread && thread->record ? arena_at(thread->record) : NULL;
    uint64_t *sum = record ? &record->own_ns : &arena->unplaced.unsampled_ns;
    LIVE_ADD(*sum, ns);
}

uint64_t sampler_clock(void) {
    return kernel_clock(settings.wall_clock ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID);
}

static uint64_t read_clock(const struct thread *thread) {
    return settings.wall_clock || thread == this_thread
               ? sampler_clock()
               : kernel_clock(kernel_thread_clock(thread->tid));
}

// Returns the time that the caller must now store.
static uint64_t advance(struct thread *thread, uint64_t now) {
    if (now <= thread->settled_ns)
        return 0;
    uint64_t elapsed = is_counting() ? now - thread->settled_ns : 0;
    thread->settled_ns = now;
    accounted_ns += elapsed;
    return elapsed;
}

static void settle(struct thread *thread) {
    struct arena_unplaced *unplaced = unplaced_of(thread);
    uint64_t elapsed = advance(thread, read_clock(thread));
    LIVE_ADD(unplaced->unsampled_ns, elapsed);
}

static void settle_all_threads(void) {
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->running)
            settle(thread);
}

static uint64_t take_helpers_time(void) {
    uint64_t used = helper_time_take();
    departed_cpu_ns += used;
    return used;
}

static void settle_helpers(void) {
    uint64_t used = take_helpers_time();
    if (!is_counting() || settings.wall_clock)
        return;
    accounted_ns += used;
    store_as_own(this_thread, used);
}

// What no thread's account holds: loading, the ends of threads, and threads that we never saw.
// After a pause there is no telling how much of it fell inside.
static void settle_process(void) {
    if (!is_counting() || settings.wall_clock || (arena->flags & ARENA_PAUSED))
        return;
    uint64_t total = process_cpu_ns();
    if (total > accounted_ns) {
        LIVE_ADD(arena->unplaced.unsampled_ns, total - accounted_ns);
        accounted_ns = total;
    }
}

// Holds on any clock, and across pauses.
static void note_unseen_threads(void) {
    uint64_t total = kernel_clock(CLOCK_PROCESS_CPUTIME_ID), known = departed_cpu_ns;
    for (const struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->running)
            known += kernel_clock(kernel_thread_clock(thread->tid));
    LIVE_SET(arena->unseen_threads_ns, total > known ? total - known : 0);
}

void sampler_start(void) {
    closed = false;
    accounted_ns = 0;
    take_helpers_time(); // a parent's
    // The threads of earlier images. The process's clock is read last, so it is never behind.
    uint64_t own = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    departed_cpu_ns = kernel_clock(CLOCK_PROCESS_CPUTIME_ID) - own;
    arena->clock = ticker_preferred_clock();
    if (settings.paused)
        LIVE_SET(arena->flags, arena->flags | ARENA_PAUSED);
}

void sampler_begin_thread(struct thread *thread, uint64_t entered_ns) {
    bool first = thread->order == 0;
    thread->ticker = (struct ticker){0};
    thread->suspended = false;
    thread->samples = 0;
    // An early tick gives a thread shorter than a period its chance of a sample.
    if (!thread->launch.shuns_signals)
        ticker_start(&thread->ticker, arena->clock, !first);
    lock_acquire();
    if (first && thread->ticker.clock == ARENA_CLOCK_CPU)
        LIVE_SET(arena->clock, ARENA_CLOCK_CPU);
    if (settings.sample && thread->ticker.clock == ARENA_CLOCK_NONE)
        LIVE_ADD(arena->threads_missed, 1);
    if (first)
        settle_process();
    thread->settled_ns = first ? read_clock(thread) : entered_ns;
    if (!first)
        store_as_own(thread, advance(thread, read_clock(thread)));
    thread->running = true;
    lock_release();
}

void sampler_end_thread(struct thread *thread) {
    ticker_stop(&thread->ticker);
    lock_acquire();
    settle(thread);
    departed_cpu_ns += kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    thread->running = false;
    lock_release();
}

// Stores the part of `elapsed` that this sample cannot stand for, and returns the rest.
static uint64_t weigh(const struct thread *thread, uint64_t elapsed, const ucontext_t *context) {
    struct arena_unplaced *unplaced = unplaced_of(thread);
    uint64_t period = ticker_interval_ns(&thread->ticker);
    // The tick waited for our own work.
    if (lock_held_signal_back() && thread->ticker.clock != ARENA_CLOCK_PERF)
        return elapsed;
    // perf_event drops the ticks that fall in the kernel.
    if (thread->ticker.clock == ARENA_CLOCK_PERF && elapsed > period + period / 2) {
        LIVE_ADD(unplaced->system_ns, elapsed - period);
        return period;
    }
    // A late tick is still a fair sample, unless it waited behind a mask while other code ran.
    if (elapsed > 2 * period && cpu_just_changed_mask(context)) {
        LIVE_ADD(unplaced->unsampled_ns, elapsed - period);
        return period;
    }
    return elapsed;
}

static void store(struct thread *thread, const struct unwind_stack *stack, uint64_t weight) {
    struct arena_tally *tally =
        thread->record ? stack_tree_tally(stack, thread->record, timers_path_of_sample(thread),
                                          &thread->previous)
                       : NULL;
    if (tally) {
        LIVE_ADD(tally->weight_ns, weight);
        LIVE_ADD(tally->samples, 1);
    } else {
        struct arena_unplaced *unplaced = unplaced_of(thread);
        LIVE_ADD(unplaced->overflow_ns, weight);
        LIVE_ADD(unplaced->overflow_samples, 1);
    }
    if (thread->samples++ % SAMPLES_PER_NAME_UPDATE == 0)
        thread_update_name(thread);
}

void sampler_take_sample(const ucontext_t *context) {
    struct thread *thread = this_thread;
    if (!thread || thread->ticker.clock == ARENA_CLOCK_NONE || closed)
        return;
    struct sample_start start;
    bool taken = is_counting() && ticker_begin_sample(&thread->ticker, read_clock(thread), &start);
    if (taken) {
        struct unwind_stack stack = {.frames = thread->frames, .capacity = ARENA_MAX_DEPTH};
        unwind_walk(context, thread->bounds, &stack);
        own_calls_trim(&stack);
        lock_acquire();
        uint64_t elapsed = advance(thread, start.now_ns);
        if (elapsed > 0)
            store(thread, &stack, weigh(thread, elapsed, context));
        lock_release();
        ticker_end_sample(&thread->ticker, &start);
    }
    process_heartbeat();
    // Else a slow walk or a snapshot would weigh on whatever the next sample meets.
    if (taken && ticker_sample_was_long(&start)) {
        lock_acquire();
        store_as_own(thread, advance(thread, read_clock(thread)));
        settle_helpers();
        lock_release();
    }
}

void sampler_close(void) {
    lock_acquire();
    settle_all_threads();
    settle_helpers();
    settle_process();
    note_unseen_threads();
    closed = true;
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->running)
            thread_update_name(thread);
    lock_release();
}

void sampler_reopen(void) {
    closed = false;
}

void sampler_stop_ticks(void) {
    signal_bits mask = lock_enter();
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        thread->suspended = false;
        if (thread->running)
            ticker_stop(&thread->ticker);
    }
    lock_leave(mask);
}

void sampler_set_paused(bool paused) {
    // A change reads the clock of every thread, and every thread may ask for the same one.
    if (paused == settings.paused || !process_is_recorded())
        return;
    signal_bits mask = lock_enter();
    settle_all_threads();
    settle_helpers();
    settings.paused = paused;
    if (paused)
        LIVE_SET(arena->flags, arena->flags | ARENA_PAUSED);
    lock_leave(mask);
}

void sampler_skip_tick(void) {
    if (!this_thread || !this_thread->running)
        return;
    signal_bits mask = lock_enter();
    settle(this_thread);
    lock_leave(mask);
}

void sampler_suspend_thread(void) {
    if (!this_thread || this_thread->ticker.clock == ARENA_CLOCK_NONE)
        return;
    ticker_stop(&this_thread->ticker);
    this_thread->suspended = true;
}

void sampler_continue_thread(void) {
    if (!this_thread || !this_thread->suspended || !this_thread->running)
        return;
    signal_bits mask = lock_enter();
    this_thread->suspended = false;
    ticker_start(&this_thread->ticker, arena->clock, false);
    settle(this_thread);
    lock_leave(mask);
}
