#include "runtime/sources/cpu/sampler.h"

#include "cpu.h"
#include "runtime/core/arena.h"
#include "runtime/core/helper_time.h"
#include "runtime/core/lock.h"
#include "runtime/core/own_calls.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/python/mixed_stack.h"
#include "runtime/python/thread_names.h"
#include "runtime/sources/cpu/clocks.h"
#include "runtime/sources/cpu/position.h"
#include "runtime/sources/cpu/states.h"
#include "runtime/sources/cpu/timeline.h"
#include "runtime/sources/events/events.h"
#include "runtime/sources/heap/mappings.h"
#include "runtime/timers/calls.h"
#include "runtime/timers/lateness.h"

#include <stdatomic.h>

enum {
    SAMPLES_PER_NAME_UPDATE = 256
};

#define LONG_SAMPLE_NS (MILLISECOND / 4)

// A sample slower than the period would find the next tick waiting, and the program would never
// run. So samples take at most a quarter of a thread's time.
#define SAMPLER .time_per_cost = 4, .in_handler = true, .is_sampler = true

static const struct source cpu_source = {.metrics = {ARENA_CPU_METRIC}, SAMPLER};
static const struct source wall_source = {
    .metrics = {ARENA_WALL_METRIC}, .rests_on_wall_clock = true, SAMPLER};

static _Atomic bool closed;
static _Atomic uint64_t accounted_ns;    // all that is in the arena, placed or not
static _Atomic uint64_t departed_cpu_ns; // of the known threads that have ended, and of helpers

static bool is_counting(void) {
    return settings.sample && !closed && !settings.paused;
}

static bool is_weighing(void) {
    return is_counting() && !settings.delaying;
}

static struct arena_unplaced *unplaced_of(const struct thread *thread) {
    return thread->record ? &((struct arena_thread *)arena_at(thread->record))->unplaced
                          : &arena->unplaced;
}

static void store_as_own(const struct thread *thread, uint64_t ns) {
    struct arena_thread *record = thread && thread->record ? arena_at(thread->record) : NULL;
    uint64_t *sum = record ? &record->own_ns : &arena->unplaced.unsampled_ns;
    LIVE_ADD_SHARED(*sum, ns);
}

uint64_t sampler_clock(void) {
    return kernel_clock(settings.wall_clock ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID);
}

static uint64_t read_clock(const struct thread *thread) {
    return settings.wall_clock || thread == this_thread
               ? sampler_clock()
               : kernel_clock(kernel_thread_clock(thread->tid));
}

// Returns the time that the caller must now store. A sample may race with another thread's pause.
static uint64_t advance(struct thread *thread, uint64_t now) {
    uint64_t before = thread->settled_ns;
    do {
        if (now <= before)
            return 0;
    } while (!atomic_compare_exchange_weak(&thread->settled_ns, &before, now));
    uint64_t elapsed = is_weighing() ? now - before : 0;
    accounted_ns += elapsed;
    return elapsed;
}

static void settle(struct thread *thread) {
    struct arena_unplaced *unplaced = unplaced_of(thread);
    uint64_t elapsed = advance(thread, read_clock(thread));
    LIVE_ADD_SHARED(unplaced->unsampled_ns, elapsed);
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
    if (!is_weighing() || settings.wall_clock)
        return;
    accounted_ns += used;
    store_as_own(this_thread, used);
}

// What no thread's account holds: loading, the ends of threads, and threads that we never saw.
// After a pause there is no telling how much of it fell inside.
static void settle_process(void) {
    if (!is_weighing() || settings.wall_clock || (arena->flags & ARENA_PAUSED))
        return;
    uint64_t total = process_cpu_ns(), known = accounted_ns;
    if (total > known) {
        LIVE_ADD_SHARED(arena->unplaced.unsampled_ns, total - known);
        accounted_ns += total - known;
    }
}

// Holds on any clock, and across pauses.
static void note_unseen_threads(void) {
    uint64_t total = kernel_clock(CLOCK_PROCESS_CPUTIME_ID), known = departed_cpu_ns;
    for (const struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->running)
            known += kernel_clock(kernel_thread_clock(thread->tid)) ?: thread->settled_ns;
    LIVE_SET(arena->unseen_threads_ns, total > known ? total - known : 0);
}

// Needs every signal blocked.
static void end_delay_if_due(void) {
    if (!settings.delaying || kernel_clock(CLOCK_MONOTONIC) < settings.delayed_until_ns)
        return;
    lock_acquire();
    if (settings.delaying) {
        settle_all_threads();
        settle_helpers();
        clocks_settle_all(is_counting());
        settings.cpu_spent_ns += process_cpu_ns();
        settings.delaying = false;
    }
    lock_release();
}

static void sampler_start(void) {
    settings.delaying = arena->start_ns < settings.delayed_until_ns;
    closed = false;
    accounted_ns = 0;
    take_helpers_time(); // a parent's
    // The threads of earlier images. The process's clock is read last, so it is never behind.
    uint64_t own = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    departed_cpu_ns = kernel_clock(CLOCK_PROCESS_CPUTIME_ID) - own;
    arena->clock = ticker_preferred_clock();
    if (settings.paused)
        LIVE_SET(arena->flags, arena->flags | ARENA_PAUSED | ARENA_PAUSED_NOW);
}

static void sampler_begin_thread(struct thread *thread, uint64_t entered_ns) {
    bool first = thread->order == 0;
    end_delay_if_due();
    thread->ticker = (struct ticker){0};
    thread->turn = (struct source_turn){0};
    thread->suspended = false;
    thread->storing = false;
    thread->samples = 0;
    thread->position = (struct thread_position){0};
    // An early tick gives a thread shorter than a period its chance of a sample.
    if (!thread->launch.shuns_signals)
        ticker_start(&thread->ticker, thread->tid, arena->clock, !first);
    lock_acquire();
    if (first && thread->ticker.clock == ARENA_CLOCK_CPU)
        LIVE_SET(arena->clock, ARENA_CLOCK_CPU);
    if (settings.sample && thread->ticker.clock == ARENA_CLOCK_NONE)
        LIVE_ADD(arena->threads_missed, 1);
    if (first)
        settle_process();
    thread->settled_ns = first || thread->found ? read_clock(thread) : entered_ns;
    if (!first && thread->found)
        departed_cpu_ns -= thread->settled_ns; // which the start took for an ended thread's
    else if (!first)
        store_as_own(thread, advance(thread, read_clock(thread)));
    clocks_begin(thread, is_counting());
    thread->running = true;
    lock_release();
}

static void sampler_end_thread(struct thread *thread) {
    end_delay_if_due();
    ticker_stop(&thread->ticker);
    lock_acquire();
    settle(thread);
    clocks_end(thread, is_counting());
    departed_cpu_ns += kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    thread->running = false;
    lock_release();
}

// The part of `elapsed` that this sample can stand for.
static uint64_t weigh(const struct thread *thread, uint64_t elapsed, const ucontext_t *context) {
    uint64_t period = thread->turn.rest_ns + ticker_period_ns();
    // perf_event drops the ticks that fall in the kernel.
    if (thread->ticker.clock == ARENA_CLOCK_PERF)
        return elapsed > period + period / 2 ? period : elapsed;
    // A late tick is still a fair sample, unless it waited behind a mask while other code ran.
    // Behind our own mask, it waited for our own work.
    bool held_back = cpu_just_changed_mask(context) && !lock_held_signal_back();
    return elapsed > 2 * period && held_back ? period : elapsed;
}

static void store(const struct source *source, struct thread *thread,
                  const struct stack_place *place, const ucontext_t *context) {
    uint64_t elapsed = advance(thread, thread->turn.now_ns);
    if (elapsed == 0)
        return;
    uint64_t weight = weigh(thread, elapsed, context);
    bool placed = source_record(source, place, 1, &weight);
    // An arena without a tally may still move.
    if (!placed)
        lock_acquire();
    struct arena_unplaced *unplaced = unplaced_of(thread);
    bool in_kernel = thread->ticker.clock == ARENA_CLOCK_PERF;
    uint64_t *rest = in_kernel ? &unplaced->system_ns : &unplaced->unsampled_ns;
    LIVE_ADD_SHARED(*rest, elapsed - weight);
    if (!placed) {
        LIVE_ADD(unplaced->overflow_ns, weight);
        LIVE_ADD(unplaced->overflow_samples, 1);
        lock_release();
    } else {
        position_note(&thread->position, place, thread->turn.wall_ns);
        lateness_note_sample(thread->previous.tally, weight);
        struct interval interval = clocks_tick(thread);
        states_record(thread, context, &interval, weight, in_kernel ? elapsed - weight : 0);
        timeline_add_sample(thread, weight, elapsed - weight);
    }
    if (thread->samples++ % SAMPLES_PER_NAME_UPDATE == 0) {
        lock_acquire();
        thread_update_name(thread);
        python_update_thread_name(thread);
        clocks_refresh(thread);
        lock_release();
    }
}

void sampler_take_sample(const ucontext_t *context) {
    struct thread *thread = this_thread;
    if (!thread || thread->ticker.clock == ARENA_CLOCK_NONE || closed)
        return;
    const struct source *source = settings.wall_clock ? &wall_source : &cpu_source;
    end_delay_if_due();
    bool taken = is_weighing() && source_begin(source, &thread->turn);
    if (taken) {
        struct stack_place place = {.stack = mixed_stack_walk(context, thread->frames),
                                    .thread = thread->record,
                                    .timer_path = timers_path_of_sample(thread),
                                    .previous = &thread->previous};
        own_calls_trim(&place.stack);
        thread->storing = true;
        store(source, thread, &place, context);
        thread->storing = false;
        source_end(source, &thread->turn, ticker_period_ns());
    } else if (!is_weighing()) {
        timeline_note_idle_tick();
    }
    process_heartbeat();
    mappings_survey();
    // Else a slow walk or a snapshot would weigh on whatever the next sample meets.
    if (taken && source_turn_ns(&thread->turn) > LONG_SAMPLE_NS) {
        lock_acquire();
        store_as_own(thread, advance(thread, read_clock(thread)));
        settle_helpers();
        lock_release();
    }
}

// A sample that has taken its time from a thread's account must reach the arena before the end.
static void await_samples(void) {
    for (struct thread *thread = __atomic_load_n(&all_threads, __ATOMIC_ACQUIRE); thread;
         thread = thread->next)
        while (thread != this_thread && thread->running && thread->storing)
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = MILLISECOND / 20}, NULL);
}

static void sampler_close(void) {
    end_delay_if_due();
    lock_acquire();
    settle_all_threads();
    lock_release();
    await_samples();
    lock_acquire();
    settle_helpers();
    settle_process();
    note_unseen_threads();
    clocks_close(is_counting());
    closed = true;
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->running)
            thread_update_name(thread);
    lock_release();
}

static void sampler_reopen(void) {
    lock_acquire();
    clocks_reopen();
    closed = false;
    lock_release();
}

static void sampler_stop_ticks(void) {
    signal_bits mask = lock_enter();
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        thread->suspended = false;
        if (thread->running)
            ticker_stop(&thread->ticker);
    }
    lock_leave(mask);
}

const struct source_life sampler_life = {.start = sampler_start,
                                         .begin_thread = sampler_begin_thread,
                                         .end_thread = sampler_end_thread,
                                         .close = sampler_close,
                                         .reopen = sampler_reopen,
                                         .stop = sampler_stop_ticks};

void sampler_set_paused(bool paused) {
    // A change reads the clock of every thread, and every thread may ask for the same one.
    if (paused == settings.paused || !process_is_recorded())
        return;
    signal_bits mask = lock_enter();
    settle_all_threads();
    settle_helpers();
    clocks_settle_all(is_counting());
    settings.paused = paused;
    LIVE_SET(arena->flags, paused ? arena->flags | ARENA_PAUSED | ARENA_PAUSED_NOW
                                  : arena->flags & ~(uint32_t)ARENA_PAUSED_NOW);
    lock_release();
    timeline_note_change_of_pause();
    kernel_mask(SIG_SETMASK, mask);
}

void sampler_disown(uint64_t ns) {
    if (ns)
        store_as_own(this_thread, advance(this_thread, this_thread->settled_ns + ns));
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
    events_suspend_thread();
    this_thread->suspended = true;
}

void sampler_continue_thread(void) {
    if (!this_thread || !this_thread->suspended || !this_thread->running)
        return;
    signal_bits mask = lock_enter();
    this_thread->suspended = false;
    ticker_start(&this_thread->ticker, this_thread->tid, arena->clock, false);
    settle(this_thread);
    lock_leave(mask);
    events_continue_thread();
}
