#include "runtime/sources/events/events.h"

#include "cpu.h"
#include "runtime/core/arena.h"
#include "runtime/core/descriptors.h"
#include "runtime/core/environment.h"
#include "runtime/core/lock.h"
#include "runtime/core/own_calls.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/python/mixed_stack.h"
#include "runtime/sources/events/counter.h"
#include "runtime/timers/calls.h"

#include <stdatomic.h>

// Events come in bursts, and a rest after each sample would hand the end of one burst to the next.
// So the budget is over a thread's life: this much, and one part in TIME_PER_COST of its CPU time.
#define ALLOWANCE_NS (50 * MILLISECOND)
enum {
    TIME_PER_COST = 10
};

static struct event {
    struct event_code code;
    struct source source;
} events[MOST_EVENTS];
static size_t event_count;
static _Atomic bool closed;

static void add_event(const char *name, size_t length) {
    struct event *event = &events[event_count];
    *event = (struct event){.source = {.extra_values = EVENT_VALUES - 1, .in_handler = true}};
    struct arena_metric *metric = event->source.metrics;
    *metric = (struct arena_metric){.unit = "count", .scale = 1};
    if (length >= sizeof metric->name)
        return;
    memcpy(metric->name, name, length);
    if (!event_named(metric->name, &event->code))
        return;
    if (event_counts_ns(event->code)) {
        memcpy(metric->unit, "seconds", sizeof "seconds");
        metric->scale = 1e-9;
    }
    event_count++;
}

static void start(void) {
    // A forked child has none of its parent's rings.
    for (struct thread *thread = all_threads; event_count && thread; thread = thread->next)
        thread->events = (struct thread_events){0};
    event_count = 0;
    closed = false;
    if (!settings.sample || this_process.attached)
        return;
    for (const char *at = environment_remembered(RUN_ENV_EVENTS); *at && event_count < MOST_EVENTS;
         at += *at == ',') {
        size_t length = strcspn(at, ",");
        add_event(at, length);
        at += length;
    }
}

// Keeps another thread from unmapping a ring that is being read. Needs every signal blocked.
static void hold(struct thread *thread) {
    while (atomic_exchange(&thread->events.held, true))
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = MILLISECOND / 20}, NULL);
}

static void release(struct thread *thread) {
    thread->events.held = false;
}

static void book(const struct thread *thread, size_t event, enum event_value value,
                 uint64_t amount) {
    if (amount)
        LIVE_ADD_SHARED(thread->events.accounts[event]->values[value], amount);
}

// Empty for a closed counter, and for events that have no weight.
static struct counter_reading take_reading(struct thread *thread, size_t event) {
    struct event_counter *counter = &thread->events.counters[event];
    if (!counter->ring)
        return (struct counter_reading){0};
    struct counter_reading reading = counter_read(counter, events[event].code);
    if (closed || settings.paused || settings.delaying)
        return (struct counter_reading){0};
    if (reading.multiplexed)
        LIVE_SET(thread->events.accounts[event]->values[EVENT_MULTIPLEXED], 1);
    return reading;
}

static void open_counters(void *state) {
    struct thread *thread = state;
    for (size_t i = 0; i < event_count; i++) {
        if (!thread->events.accounts[i] || thread->events.counters[i].ring)
            continue;
        int error = counter_open(&thread->events.counters[i], events[i].code, thread);
        book(thread, i, error ? EVENT_REFUSED : EVENT_OPENED, 1);
        if (error)
            LIVE_SET(thread->events.accounts[i]->values[EVENT_ERROR], (uint64_t)error);
    }
}

// Books what no sample will come for.
static void settle(struct thread *thread, bool closes) {
    hold(thread);
    for (size_t i = 0; i < event_count; i++) {
        struct event_counter *counter = &thread->events.counters[i];
        if (!counter->ring)
            continue;
        struct counter_reading reading = take_reading(thread, i);
        book(thread, i, EVENT_UNSAMPLED, reading.latest + reading.earlier + counter->carried);
        counter->carried = 0;
        book(thread, i, EVENT_NEVER_RAN, !closed && counter_never_ran(counter, events[i].code));
        if (closes)
            counter_close(counter);
    }
    release(thread);
}

static void settle_all(bool closes) {
    for (struct thread *thread = __atomic_load_n(&all_threads, __ATOMIC_ACQUIRE);
         event_count && thread; thread = thread->next)
        settle(thread, closes);
}

static void begin_thread(struct thread *thread, uint64_t entered_ns) {
    (void)entered_ns;
    // A thread that has no ticks must get no other signal either.
    if (!event_count || !thread->record || thread->ticker.clock == ARENA_CLOCK_NONE)
        return;
    hold(thread);
    thread->events.spent_ns = 0;
    thread->event_path.depth = 0;
    struct stack_place nowhere = {
        .stack.frames = thread->frames, .thread = thread->record, .previous = &thread->event_path};
    for (size_t i = 0; i < event_count; i++)
        thread->events.accounts[i] = source_tally(&events[i].source, &nowhere);
    descriptors_use(open_counters, thread);
    release(thread);
}

static void end_thread(struct thread *thread) {
    if (!event_count)
        return;
    settle(thread, true);
    memset((void *)thread->events.accounts, 0, sizeof thread->events.accounts);
}

static void close_events(void) {
    settle_all(false);
    closed = true;
}

static void reopen(void) {
    closed = false;
}

static void stop(void) {
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    settle_all(true);
    kernel_mask(SIG_SETMASK, mask);
}

const struct source_life events_life = {.start = start,
                                        .begin_thread = begin_thread,
                                        .end_thread = end_thread,
                                        .close = close_events,
                                        .reopen = reopen,
                                        .stop = stop};

// One walk serves all the events in `due`, a bit for each. Over the budget they stay carried.
static uint64_t record(struct thread *thread, const ucontext_t *context, unsigned due) {
    const struct source *source = &events[0].source;
    struct source_turn turn = {0};
    if (!source_begin(source, &turn))
        return 0;
    uint64_t cost = 0;
    if (thread->events.spent_ns <= ALLOWANCE_NS + turn.cpu_ns / TIME_PER_COST) {
        struct stack_place place = {.stack = mixed_stack_walk(context, thread->frames),
                                    .thread = thread->record,
                                    .timer_path = timers_path_of_sample(thread),
                                    .previous = &thread->event_path};
        own_calls_trim(&place.stack);
        for (size_t i = 0; i < event_count; i++) {
            if (!(due >> i & 1))
                continue;
            source_record(&events[i].source, &place, 1, &thread->events.counters[i].carried);
            thread->events.counters[i].carried = 0;
        }
        cost = kernel_clock(CLOCK_THREAD_CPUTIME_ID) - turn.cpu_ns;
        thread->events.spent_ns += cost;
    }
    source_end(source, &turn, 0);
    return cost;
}

uint64_t events_take_samples(const ucontext_t *context) {
    struct thread *thread = this_thread;
    if (!event_count || !thread)
        return 0;
    hold(thread);
    unsigned due = 0;
    for (size_t i = 0; i < event_count; i++) {
        struct counter_reading reading = take_reading(thread, i);
        // A signal that waited behind the program's mask does not say where its event was.
        bool held_back =
            reading.latest && cpu_just_changed_mask(context) && !lock_held_signal_back();
        book(thread, i, EVENT_UNSAMPLED, reading.earlier + (held_back ? reading.latest : 0));
        if (reading.latest && !held_back) {
            thread->events.counters[i].carried += reading.latest;
            due |= 1U << i;
        }
    }
    uint64_t cost = due ? record(thread, context, due) : 0;
    release(thread);
    return cost;
}

void events_disown_samples(void) {
    struct thread *thread = this_thread;
    if (!event_count || !thread)
        return;
    hold(thread);
    for (size_t i = 0; i < event_count; i++) {
        struct counter_reading reading = take_reading(thread, i);
        book(thread, i, EVENT_OWN, reading.latest + reading.earlier);
    }
    release(thread);
}

void events_suspend_thread(void) {
    if (!event_count)
        return;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    settle(this_thread, true);
    kernel_mask(SIG_SETMASK, mask);
}

void events_continue_thread(void) {
    if (!event_count)
        return;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    hold(this_thread);
    descriptors_use(open_counters, this_thread);
    release(this_thread);
    kernel_mask(SIG_SETMASK, mask);
}
