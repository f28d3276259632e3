#include "runtime/core/timer_clock.h"

#include "runtime/arch/quiet_math.h"
#include "runtime/core/arena.h"
#include "runtime/core/kernel.h"
#include "runtime/core/settings.h"
#include "runtime/core/string_builder.h"

#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

enum {
    FIRST_CALIBRATION_NS = 100000, // good to 0.05%, in case there is never another
    COST_ROUNDS = 8,
    READS_PER_ROUND = 64,
};

struct moment {
    uint64_t ticks, ns;
};

bool timer_clock_is_counter;
// A forked child keeps these.
static struct moment origin;
static uint64_t quickest_round; // ticks for READS_PER_ROUND

uint64_t timer_clock_monotonic(void) {
    return monotonic_ns();
}

// The tightest of a few tries, since an interruption between the two clocks would skew the rate.
static struct moment read_both_clocks(void) {
    struct moment best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int try = 0; try < 3; try++) {
        uint64_t before = timer_clock(), ns = timer_clock_monotonic(), gap = timer_clock() - before;
        if (gap < tightest) {
            tightest = gap;
            best = (struct moment){before + gap / 2, ns};
        }
    }
    return best;
}

static double ratio(uint64_t above, uint64_t below) {
    return quiet_divide(quiet_from_integer((int64_t)above), quiet_from_integer((int64_t)below));
}

static void store_rate(void) {
    struct moment now = read_both_clocks();
    double rate = timer_clock_is_counter ? ratio(now.ns - origin.ns, now.ticks - origin.ticks) : 1;
    LIVE_SET(arena->latest_tick_ns, now.ns);
    LIVE_SET(arena->latest_tick, now.ticks);
    __atomic_store(&arena->ns_per_tick, &rate, __ATOMIC_RELEASE);
}

static uint64_t time_quickest_round(void) {
    uint64_t quickest = UINT64_MAX;
    for (int round = 0; round < COST_ROUNDS; round++) {
        uint64_t start = timer_clock(), end = start;
        for (int read = 0; read < READS_PER_ROUND; read++)
            end = timer_clock();
        quickest = end - start < quickest ? end - start : quickest;
    }
    return quickest;
}

uint64_t timer_clock_read_cost(void) {
    return quickest_round / READS_PER_ROUND;
}

void timer_clock_start(void) {
    if (quiet_is_positive(arena->ns_per_tick))
        return;
    if (!origin.ns) {
        char source[32];
        kernel_read_file(CLOCK_SOURCE, source, sizeof source);
        timer_clock_is_counter =
            !settings.monotonic_timers && string_starts_with(source, CPU_CLOCK_SOURCE);
        origin = read_both_clocks();
        quickest_round = time_quickest_round();
        uint64_t enough = kernel_clock(CLOCK_MONOTONIC) + FIRST_CALIBRATION_NS;
        while (timer_clock_is_counter && kernel_clock(CLOCK_MONOTONIC) < enough)
            ;
    }
    arena->ticks_per_read = ratio(quickest_round, READS_PER_ROUND);
    store_rate();
}

void timer_clock_calibrate(void) {
    if (quiet_is_positive(arena->ns_per_tick))
        store_rate();
}
