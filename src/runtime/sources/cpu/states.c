#include "runtime/sources/cpu/states.h"

#include "cpu.h"
#include "runtime/core/arena.h"
#include "runtime/sources/cpu/calls.h"
#include "runtime/sources/cpu/timeline.h"

#include <errno.h>

// A shorter wait for a core gets no record at its stack. The thread's total still has it.
#define NOTABLE_WAIT_NS (MILLISECOND / 4)
// In a sample's weights: a longer time off the CPU is taken to be mostly sleep.
#define LONGEST_TURN 16
// Time in the kernel is put down to page faults if each would have taken less than this.
#define SLOW_FAULT_NS (20 * MILLISECOND / 1000)

static void add(struct arena_share key, uint64_t ns, bool takes_sample) {
    struct arena_share *share = ns ? stack_tree_share(key) : NULL;
    if (!share)
        return;
    if (!key.beyond_tally)
        timeline_add_share(this_thread, key.state, ns);
    LIVE_ADD_SHARED(share->ns, ns);
    LIVE_ADD_SHARED(share->samples, takes_sample);
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

// The part of `ns` in the kernel, by the ticks of the interval.
static uint64_t system_part(const struct interval *interval, uint64_t ns) {
    uint64_t system = interval->used[ARENA_SYSTEM_TICKS_NS] / 1000;
    uint64_t all = system + interval->used[ARENA_USER_TICKS_NS] / 1000;
    return all ? ns / all * system + ns % all * system / all : 0;
}

static enum arena_state cause_outside_calls(const struct interval *interval) {
    return interval->used[ARENA_FAULTS] ? ARENA_IN_FAULTS : ARENA_IN_SYSTEM;
}

// A tick that meets the kernel is delivered where the thread comes back from it.
static void record_cpu_tick(struct arena_share key, const ucontext_t *context,
                            const struct interval *interval, uint64_t weight_ns) {
    struct cpu_call call;
    if (cpu_find_call(context, &call)) {
        struct call_meaning meaning = calls_explain(&call, false, &key);
        key.state = meaning.on_cpu;
        add(key, weight_ns, true);
        return;
    }
    uint64_t ns = system_part(interval, weight_ns);
    key.state = cause_outside_calls(interval);
    // Of several ticks, the earlier ones may have met calls elsewhere.
    if (ns == weight_ns || interval->used[ARENA_FAULTS])
        add(key, ns, 2 * ns > weight_ns);
}

// Such a sample never meets the kernel. Only a loop that faults is known to have been here.
static void record_perf_tick(struct arena_share key, const struct interval *interval,
                             uint64_t dropped_ns) {
    key.state = ARENA_IN_FAULTS;
    key.beyond_tally = 1;
    if (dropped_ns <= interval->used[ARENA_FAULTS] * SLOW_FAULT_NS)
        add(key, dropped_ns, false);
}

static void record_wall_tick(struct arena_share key, const ucontext_t *context,
                             const struct interval *interval, uint64_t weight_ns, uint64_t off_ns) {
    struct cpu_call call;
    if (!cpu_find_call(context, &call)) {
        // Where it also slept, the samples that find it asleep stand for that.
        uint64_t waited = interval->switches.sleeps ? 0 : off_ns;
        key.state = cause_outside_calls(interval);
        if (interval->used[ARENA_FAULTS])
            add(key, system_part(interval, weight_ns - waited), false);
        key.state = ARENA_FOR_CORE;
        add(key, waited >= NOTABLE_WAIT_NS ? waited : 0, false);
        return;
    }
    struct call_meaning meaning = calls_explain(&call, true, &key);
    bool interrupted = call.is_restarted || call.result == -EINTR;
    uint64_t waited = interrupted ? weight_ns : off_ns;
    struct arena_share bare = {.tally = key.tally};
    struct arena_share waiting = interval->switches.sleeps || interrupted ? key : bare;
    waiting.state = interval->switches.sleeps || interrupted ? meaning.off_cpu : ARENA_FOR_CORE;
    add(waiting, waited, 2 * waited > weight_ns);
    key = meaning.on_cpu == ARENA_IN_FILE_SYSTEM ? key : bare;
    key.state = meaning.on_cpu;
    add(key, weight_ns - waited, 2 * waited <= weight_ns);
}

// Where the thread slept too, the gap only says where it may have waited for a core: here if it was
// preempted, and otherwise as it woke.
static void record_gap(struct arena_share key, struct switches switches, uint64_t off_ns,
                       uint64_t weight_ns) {
    key.state = ARENA_FOR_CORE;
    if (!switches.sleeps) {
        add(key, off_ns, false);
        return;
    }
    uint64_t ns = least(off_ns, LONGEST_TURN * weight_ns);
    uint64_t all = switches.sleeps + switches.preemptions;
    uint64_t preempted_ns = all ? least(ns / all * switches.preemptions, ns) : 0;
    key.state = ARENA_FOR_OTHER;
    add(key, preempted_ns, false);
    key.state = ARENA_FOR_SLEEP;
    add(key, ns - preempted_ns, false);
}

void states_record(const struct thread *thread, const ucontext_t *context,
                   const struct interval *interval, uint64_t weight_ns, uint64_t dropped_ns) {
    struct arena_share key = {.tally = thread->previous.tally};
    uint64_t wall_ns = interval->used[ARENA_WALL_NS];
    uint64_t off_ns = wall_ns - least(interval->used[ARENA_CPU_NS], wall_ns);
    if (thread->ticker.clock == ARENA_CLOCK_WALL) {
        record_wall_tick(key, context, interval, weight_ns, least(off_ns, weight_ns));
        return;
    }
    if (thread->ticker.clock == ARENA_CLOCK_PERF)
        record_perf_tick(key, interval, dropped_ns);
    else
        record_cpu_tick(key, context, interval, weight_ns);
    if (off_ns >= NOTABLE_WAIT_NS)
        record_gap(key, interval->switches, off_ns, weight_ns);
}
