#include "runtime/core/bin_stacks.h"

#include "layout/waits.h"

// Roughly, how likely two stacks are to be in different rows of a view.
enum {
    OTHER_THREAD = 1,
    OTHER_CALLER = 16,
    OTHER_GRANDCALLER = 16,
    OTHER_CODE = 64,
    OTHER_STATE = 32,
    OTHER_TIMER = 128, // which also tells MPI from the rest
    // The waits of other threads are mostly those of idle helpers, and would fill the bin.
    FIRST_THREADS_WAITS = 256,
};

struct traits {
    uint64_t frame;
    arena_ref caller, grandcaller, thread, timer_path;
    int state;
    unsigned side; // stacks of different sides are never joined
    unsigned importance;
};

static uint64_t draw(struct bins *bins) {
    uint64_t bits = bins->random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bins->start_ns ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t bin_stacks_round(struct bins *bins, uint64_t value, unsigned shift) {
    return (value + (draw(bins) >> (64 - shift))) >> shift;
}

static const struct arena_node *node_at(const struct bins *bins, arena_ref ref) {
    static const struct arena_node none;
    return ref ? bins->home->at(bins->file, ref) : &none;
}

static struct traits traits_of(const struct bins *bins, uint32_t place) {
    const struct arena_record *record = bins->home->at(bins->file, timeline_ref(place));
    struct traits traits = {.thread = timeline_ref(place), .state = timeline_state(place)};
    arena_ref leaf = 0;
    if (record->kind == ARENA_TALLY) {
        const struct arena_tally *tally = (const void *)record;
        leaf = tally->leaf;
        traits.thread = tally->thread;
        traits.timer_path = tally->timer_path;
    } else if (record->kind == ARENA_WAIT) {
        const struct arena_wait *wait = (const void *)record;
        leaf = wait->leaf;
        traits.thread = wait->thread;
        traits.timer_path = wait->timer_path;
    }
    traits.frame = node_at(bins, leaf)->frame;
    traits.caller = node_at(bins, leaf)->parent;
    traits.grandcaller = node_at(bins, traits.caller)->parent;
    bool is_first = traits.thread == bins->first_thread;
    traits.side = 2U * is_first + (traits.state >= ARENA_FOR_CORE);
    traits.importance = is_first && record->kind == ARENA_WAIT ? FIRST_THREADS_WAITS : 1;
    return traits;
}

// Functions are not known here, but near instructions are mostly in the same one.
static uint64_t distance(const struct traits *a, const struct traits *b) {
    uint64_t bytes = a->frame > b->frame ? a->frame - b->frame : b->frame - a->frame;
    uint64_t sum = 1 + (bytes / 8 < OTHER_CODE ? bytes / 8 : OTHER_CODE);
    sum += a->thread != b->thread ? OTHER_THREAD : 0;
    sum += a->caller != b->caller ? OTHER_CALLER : 0;
    sum += a->grandcaller != b->grandcaller ? OTHER_GRANDCALLER : 0;
    sum += a->state != b->state ? OTHER_STATE : 0;
    sum += a->timer_path != b->timer_path ? OTHER_TIMER : 0;
    return sum * a->importance;
}

static uint32_t sum_of(uint32_t a, uint32_t b) {
    return a > UINT32_MAX - b ? UINT32_MAX : a + b;
}

// Joining two stacks adds the product of their amounts to the variance of either's row. The last
// stack is free afterwards.
static void join_nearest(struct bins *bins, struct timeline_stack *stacks, size_t count) {
    struct traits traits[TIMELINE_STACKS + 1];
    for (size_t i = 0; i < count; i++)
        traits[i] = traits_of(bins, stacks[i].place);
    size_t kept = 0, gone = count - 1;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            uint64_t cost = (uint64_t)stacks[i].amount * stacks[j].amount;
            if (traits[i].side != traits[j].side || cost >= least)
                continue;
            if (__builtin_mul_overflow(cost, distance(&traits[i], &traits[j]), &cost))
                cost = UINT64_MAX - 1;
            if (cost < least) {
                least = cost;
                kept = i;
                gone = j;
            }
        }
    }
    uint32_t both = sum_of(stacks[kept].amount, stacks[gone].amount);
    if ((draw(bins) >> 32) * both >> 32 < stacks[gone].amount)
        stacks[kept].place = stacks[gone].place;
    stacks[kept].amount = both;
    stacks[gone] = stacks[count - 1];
}

void bin_stacks_add(struct bins *bins, struct timeline_bin *bin, struct timeline_stack stack) {
    if (!stack.amount)
        return;
    for (struct timeline_stack *known = bin->stacks; known < bin->stacks + bins->stacks; known++) {
        if (!known->amount || known->place == stack.place) {
            *known = (struct timeline_stack){stack.place, sum_of(known->amount, stack.amount)};
            return;
        }
    }
    struct timeline_stack all[TIMELINE_STACKS + 1];
    memcpy(all, bin->stacks, sizeof bin->stacks);
    all[bins->stacks] = stack;
    join_nearest(bins, all, bins->stacks + 1);
    memcpy(bin->stacks, all, bins->stacks * sizeof *all);
}
