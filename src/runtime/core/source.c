#include "runtime/core/source.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"

#include <errno.h>
#include <string.h>

struct described {
    const struct source *source;
    uint16_t number, metric_count;
    struct arena_tally *overflow;
};

static struct described described[ARENA_MAX_SOURCES];
static _Atomic uint16_t described_count;
static _Thread_local bool in_turn;

static void leave(const struct source *source, const struct source_turn *turn) {
    errno = turn->saved_errno;
    in_turn = false;
    if (!source->in_handler)
        kernel_mask(SIG_SETMASK, turn->mask);
}

bool source_begin(const struct source *source, struct source_turn *turn) {
    if (in_turn)
        return false;
    turn->mask = source->in_handler ? 0 : kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    turn->saved_errno = errno;
    in_turn = true;
    // Reading the exact clock lets the scheduler end the thread's time on a shared core early.
    uint64_t cpu =
        source->goes_by_ticks ? kernel_ticks_ns(0, false) : kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t now = source->rests_on_wall_clock ? kernel_clock(CLOCK_MONOTONIC) : cpu;
    if (now - turn->now_ns < turn->rest_ns) {
        leave(source, turn);
        return false;
    }
    turn->now_ns = now;
    turn->cpu_ns = cpu;
    turn->wall_ns = monotonic_ns();
    return true;
}

uint64_t source_turn_ns(const struct source_turn *turn) {
    return monotonic_ns() - turn->wall_ns;
}

void source_end(const struct source *source, struct source_turn *turn, uint64_t period_ns) {
    // The wall clock is cheap to read, but only the CPU clock tells a slow turn from a stopped one.
    bool quick = source->time_per_cost * source_turn_ns(turn) <= period_ns;
    uint64_t cost = quick ? 0 : kernel_clock(CLOCK_THREAD_CPUTIME_ID) - turn->cpu_ns;
    turn->rest_ns = source->time_per_cost * cost;
    leave(source, turn);
}

static const struct described *find(const struct source *source) {
    for (size_t i = 0, count = described_count; i < count; i++)
        if (described[i].source == source)
            return &described[i];
    return NULL;
}

// Needs the lock.
static const struct described *describe(const struct source *source) {
    uint16_t count = 0, number = described_count + 1;
    while (count < ARENA_MAX_METRICS && source->metrics[count].name[0])
        count++;
    size_t size = count * sizeof *source->metrics;
    struct arena_source *record =
        number <= ARENA_MAX_SOURCES ? arena_reserve(ARENA_SOURCE, sizeof *record + size) : NULL;
    if (!record)
        return NULL;
    record->metric_count = count;
    record->is_sampler = source->is_sampler;
    memcpy(record->metrics, source->metrics, size);
    arena_publish(&record->record);
    struct arena_tally *overflow =
        arena_reserve(ARENA_TALLY, arena_tally_size(count + source->extra_values));
    if (overflow) {
        overflow->source = number;
        overflow->walk = ARENA_WALK_NO_ROOM;
        arena_publish(&overflow->record);
    }
    described[number - 1] = (struct described){source, number, count, overflow};
    described_count = number;
    return &described[number - 1];
}

static const struct described *find_or_describe(const struct source *source) {
    const struct described *known = find(source);
    if (!known) {
        lock_acquire();
        known = find(source) ?: describe(source);
        lock_release();
    }
    return known;
}

static struct arena_tally *tally_at(const struct described *known,
                                    const struct stack_place *place) {
    return stack_tree_tally(place, known->number,
                            known->metric_count + known->source->extra_values);
}

struct arena_tally *source_tally(const struct source *source, const struct stack_place *place) {
    const struct described *known = find_or_describe(source);
    return known ? tally_at(known, place) ?: known->overflow : NULL;
}

struct arena_tally *source_record(const struct source *source, const struct stack_place *place,
                                  uint64_t samples, const uint64_t *values) {
    const struct described *known = find_or_describe(source);
    if (!known)
        return NULL;
    struct arena_tally *tally = tally_at(known, place);
    struct arena_tally *sums = tally || source->is_sampler ? tally : known->overflow;
    if (sums) {
        for (size_t i = 0; i < known->metric_count; i++)
            LIVE_ADD_SHARED(sums->values[i], values[i]);
        LIVE_ADD_SHARED(sums->samples, samples);
    }
    return tally;
}

void source_forget_all(void) {
    described_count = 0;
}
