#include "runtime/timers/frequent_calls.h"

#include "runtime/arch/quiet_math.h"
#include "runtime/core/timer_clock.h"

enum {
    // A wrapper costs about three reads of the clock, which are 5% of this many.
    READS_PER_FREQUENT_CALL = 60,
    LONGEST_COARSE_STEP_NS = 11000000,
};

void call_pace_review(struct library_call *call) {
    struct call_pace *pace = &call->pace;
    struct arena_timer *stored = &call->timer.stored;
    uint64_t now = timer_clock(), calls = stored->calls - pace->calls;
    bool is_frequent =
        pace->tick && now - pace->tick < calls * READS_PER_FREQUENT_CALL * timer_clock_read_cost();
    *pace = (struct call_pace){
        .clock = is_frequent ? coarse_clock_words() : NULL, .tick = now, .calls = stored->calls};
    if (!pace->clock)
        return;
    pace->stamp = coarse_stamp(pace->clock);
    pace->coarse_ns = coarse_clock_ns();
    LIVE_SET(stored->flags, stored->flags | ARENA_TIMER_SAMPLED);
}

static uint64_t ticks_in(uint64_t ns) {
    return (uint64_t)quiet_to_integer(
        quiet_divide(quiet_from_integer((int64_t)ns), arena->ns_per_tick));
}

void frequent_call_end(struct timer_tree *tree, struct library_call *call) {
    struct arena_timer *stored = &call->timer.stored;
    uint64_t length = ticks_in(coarse_clock_ns() - call->pace.coarse_ns), longest = stored->longest;
    timer_close(tree, &call->timer, stored->started + length);
    // The shortest call may see a step of the clock, which does not make it the longest.
    uint64_t doubt = ticks_in(LONGEST_COARSE_STEP_NS);
    UNORDERED_SET(stored->longest, length > longest + doubt ? length : longest);
}
