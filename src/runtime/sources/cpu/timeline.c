#include "runtime/sources/cpu/timeline.h"

#include "runtime/core/arena.h"
#include "runtime/core/arena_bins.h"
#include "runtime/core/mutex.h"
#include "runtime/core/settings.h"
#include "runtime/sources/cpu/resident.h"
#include "runtime/sources/heap/heap.h"
#include "runtime/sources/heap/ledger.h"

// A younger process that has no sample is not given an axis for its pauses.
#define YOUNG_NS (100 * MILLISECOND)
#define READING_INTERVAL_NS (200 * MILLISECOND) // of the resident memory

enum {
    READINGS_PER_BIN = 4, // at most
    // The kernel's tick meets all threads at once. Rather than queue, a thread leaves its time to
    // its next sample, at most so many times.
    MOST_POSTPONED = 32,
};

static struct mutex mutex; // over all below; taken before the runtime's lock
static struct bins bins;
static bool closed;
static uint64_t paused_since_ns;  // from when a pause is still to be entered, or 0
static uint64_t entered_until_ns; // of pauses and the delay
static uint64_t noted_peak;       // of the heap
static uint64_t next_reading_ns;
static struct resident resident;

static void timeline_start(void) {
    mutex = (struct mutex){0};
    bins = arena_bins();
    closed = false;
    paused_since_ns = settings.paused ? arena->start_ns : 0;
    entered_until_ns = arena->start_ns;
    noted_peak = 0;
    resident = (struct resident){0};
    next_reading_ns = arena->start_ns + READING_INTERVAL_NS;
}

static void timeline_begin_thread(struct thread *thread, uint64_t entered_ns) {
    (void)entered_ns;
    thread->unbinned = (struct unbinned_time){0};
    if (thread->order == 0)
        bins.first_thread = thread->record;
}

static void enter_pause(uint64_t from, uint64_t until) {
    if (until <= entered_until_ns || (!bins.head && until < bins.start_ns + YOUNG_NS))
        return;
    bins_add_pause(&bins,
                   (struct bins_stretch){from > entered_until_ns ? from : entered_until_ns, until});
    entered_until_ns = until;
}

static void enter_pauses(uint64_t now) {
    enter_pause(0, now < settings.delayed_until_ns ? now : settings.delayed_until_ns);
    if (paused_since_ns)
        enter_pause(paused_since_ns, now);
    paused_since_ns = settings.paused ? paused_since_ns ?: now : 0;
}

// A peak may have come and gone since the last sample.
static uint64_t heap_bytes(void) {
    uint64_t peak = ledger_peak, before = noted_peak;
    noted_peak = peak;
    return !heap_is_on() ? BINS_NOT_SEEN : peak > before ? peak : ledger_live;
}

// Releases the mutex.
static void note_memory(uint64_t now) {
    bool is_due = now >= next_reading_ns;
    bins_note_memory(&bins, now, heap_bytes(),
                     resident.bytes && !is_due ? resident.bytes : BINS_NOT_SEEN);
    if (is_due) {
        uint64_t width = bins_width_ns(&bins);
        next_reading_ns = now + READING_INTERVAL_NS + width / READINGS_PER_BIN;
    }
    struct resident reading = resident;
    mutex_release(&mutex);
    if (!is_due)
        return;
    resident_refresh(&reading, now, ledger_live);
    mutex_acquire(&mutex);
    resident = reading;
    bins_note_memory(&bins, now, BINS_NOT_SEEN, reading.bytes ?: BINS_NOT_SEEN);
    mutex_release(&mutex);
}

static void enter_time(struct thread *thread) {
    struct unbinned_time *time = &thread->unbinned;
    struct bins_stretch stretch = {time->from_ns, time->until_ns};
    unsigned samples = time->samples;
    for (int state = ARENA_UNSET; state < ARENA_STATES; state++) {
        uint64_t ns = state == ARENA_UNSET ? time->own_ns : time->state_ns[state];
        if (ns) {
            bins_add(&bins, stretch, timeline_place(time->tally, state), ns, samples);
            samples = 0;
        }
    }
    if (time->stackless_ns) {
        int state = thread->ticker.clock == ARENA_CLOCK_PERF ? ARENA_IN_SYSTEM : ARENA_UNSET;
        bins_add(&bins, stretch, timeline_place(thread->record, state), time->stackless_ns, 0);
    }
    *time = (struct unbinned_time){0};
}

void timeline_add_share(struct thread *thread, enum arena_state state, uint64_t ns) {
    struct unbinned_time *time = &thread->unbinned;
    bool is_in_weight = state < ARENA_FOR_CORE || thread->ticker.clock == ARENA_CLOCK_WALL;
    if (!is_in_weight && state != ARENA_FOR_CORE) // a guess, and the watcher knows better
        return;
    time->state_ns[state] += ns;
    if (is_in_weight)
        time->own_ns -= ns; // the sample makes up for it
}

void timeline_add_sample(struct thread *thread, uint64_t weight_ns, uint64_t stackless_ns) {
    struct unbinned_time *time = &thread->unbinned;
    uint64_t now = thread->turn.wall_ns;
    time->tally = thread->previous.tally;
    time->own_ns += weight_ns;
    time->stackless_ns += stackless_ns;
    time->until_ns = now;
    if (!time->samples++) {
        uint64_t length = time->own_ns + time->stackless_ns;
        for (size_t state = 0; state < ARENA_STATES; state++)
            length += time->state_ns[state];
        time->from_ns = length < now ? now - length : 0;
    }
    if (time->samples > MOST_POSTPONED)
        mutex_acquire(&mutex);
    else if (!mutex_try_acquire(&mutex))
        return;
    enter_time(thread);
    enter_pause(0, settings.delayed_until_ns);
    note_memory(now);
}

// Releases the mutex.
static void note_pauses(void) {
    if (settings.sample && !closed)
        enter_pauses(kernel_clock(CLOCK_MONOTONIC));
    mutex_release(&mutex);
}

void timeline_note_change_of_pause(void) {
    mutex_acquire(&mutex);
    note_pauses();
}

void timeline_note_idle_tick(void) {
    if (mutex_try_acquire(&mutex))
        note_pauses();
}

static void timeline_end_thread(struct thread *thread) {
    if (!thread->unbinned.samples)
        return;
    mutex_acquire(&mutex);
    if (!closed)
        enter_time(thread);
    mutex_release(&mutex);
}

static void timeline_close(void) {
    mutex_acquire(&mutex);
    if (bins.head) {
        enter_pauses(kernel_clock(CLOCK_MONOTONIC));
        if (this_thread)
            enter_time(this_thread);
    }
    closed = true;
    mutex_release(&mutex);
}

static void timeline_reopen(void) {
    closed = false;
}

const struct source_life timeline_life = {.start = timeline_start,
                                          .begin_thread = timeline_begin_thread,
                                          .end_thread = timeline_end_thread,
                                          .close = timeline_close,
                                          .reopen = timeline_reopen};
