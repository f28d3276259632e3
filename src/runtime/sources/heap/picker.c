#include "runtime/sources/heap/picker.h"

#include "cpu.h"

#include <string.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define SHORTEST_STRETCH (16 * KIB)
#define LONGEST_FIRST_STRETCH (16 * KIB)
#define LONGEST_STRETCH (32 * MIB) // that the budget asks for
#define ALWAYS_EXACT (4 * MIB)
#define UNCOUNTED_START (256 * KIB) // spares a short command the cost of a first record

enum {
    SITES = 1024,
    YOUNG_DEATHS_TO_TRUST = 16,
    PICKS_AFTER_HIGH = 16,     // a site that grows may also free some of its blocks
    MOST_PICKS_OF_LIVE = 2048, // as the heap grows, so do the stretches
    MOST_EXACT_OF_LIVE = 8192,
};

// The budget, in nanoseconds of a thread's CPU time.
enum {
    TIME_PER_COST = 400,  // a pick's free costs about as much again
    DEAREST_PICK = 30000, // more is a first visit, or a wait for the processor
    FIRST_CREDIT = 500000000,
    SPARE_CREDIT = 100000000,
};

enum habit {
    GROWING,  // the site holds as much as it ever did, or did so lately
    TURNING,  // less
    FLEETING, // its blocks die young
    HABITS
};

// A caller, a depth of the stack and a class of sizes, hashed. It only steers, so races do no harm.
struct site {
    _Atomic uint64_t live, high;
    _Atomic uint32_t young_deaths;  // in a row
    _Atomic uint32_t growing_picks; // that are left
};

struct stretch {
    uint64_t until, after; // the bytes before and after the one that is drawn
    uint64_t length;
};

static struct site sites[SITES];
static bool has_used_sites;

_Thread_local uint64_t picker_countdown;
static _Thread_local struct {
    uint64_t random, clock;
    struct stretch first, second[HABITS];
    unsigned doublings; // of SHORTEST_STRETCH, as the budget asks
    int64_t credit_ns;
    uint64_t charged_ns;
    bool was_charged;
} own;

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

// SplitMix64.
uint64_t picker_random(void) {
    if (!own.random)
        own.random = cpu_counter() ^ (uintptr_t)&own;
    uint64_t bits = own.random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

// Returns what the drawn bytes among the next `bytes` stand for. New stretches get `length`.
static uint64_t advance(struct stretch *stretch, uint64_t bytes, uint64_t length) {
    uint64_t weight = 0;
    while (bytes >= stretch->until) {
        bytes -= stretch->until;
        weight += stretch->length;
        uint64_t drawn = 1 + picker_random() % length;
        *stretch = (struct stretch){stretch->after + drawn, length - drawn, length};
    }
    stretch->until -= bytes;
    return weight;
}

// The countdown spans at most this stretch and the one before, so no larger block is ever skipped.
static uint64_t draw_first(size_t size) {
    uint64_t length = smaller(SHORTEST_STRETCH << own.doublings, LONGEST_FIRST_STRETCH);
    if (size >= 3 * larger(length, own.first.length))
        return size;
    own.first.until = picker_countdown;
    uint64_t weight = advance(&own.first, size, length);
    picker_countdown = own.first.until;
    return weight;
}

static uint16_t site_of(size_t size, const void *caller) {
    uint64_t size_class = (uint64_t)__builtin_clzll(size | 1);
    uint64_t key =
        (uintptr_t)caller ^ (uintptr_t)__builtin_frame_address(0) << 20 ^ size_class << 12;
    return (uint16_t)((key * UINT64_C(0x9e3779b97f4a7c15) >> 48) % SITES);
}

static enum habit habit_of(const struct site *site) {
    if (site->young_deaths >= YOUNG_DEATHS_TO_TRUST)
        return FLEETING;
    return site->live >= site->high || site->growing_picks ? GROWING : TURNING;
}

static uint64_t stretch_for(enum habit habit, uint64_t live, uint64_t peak) {
    uint64_t asked = SHORTEST_STRETCH << own.doublings, length;
    if (habit == FLEETING)
        length = smaller(32 * asked, LONGEST_STRETCH);
    else if (habit == TURNING)
        length = smaller(asked, larger(MIB, peak / 512));
    else
        length = smaller(asked, smaller(larger(SHORTEST_STRETCH, live / 2048), 256 * KIB));
    return larger(length, live / MOST_PICKS_OF_LIVE);
}

bool picker_picks(size_t size, const void *caller, uint64_t live, uint64_t peak,
                  struct pick *pick) {
    uint64_t drawn = draw_first(size);
    if (!drawn)
        return false;
    own.clock += drawn;
    *pick = (struct pick){
        .size = size, .weight = drawn, .site = site_of(size, caller), .born = own.clock};
    enum habit habit = habit_of(&sites[pick->site]);
    uint64_t length = stretch_for(habit, live, peak);
    if (drawn >= length || drawn >= larger(ALWAYS_EXACT, live / MOST_EXACT_OF_LIVE))
        return true;
    pick->weight = advance(&own.second[habit], drawn, length);
    if (habit == FLEETING && pick->weight > drawn)
        pick->deferred = (uint32_t)smaller(pick->weight - drawn, UINT32_MAX);
    return pick->weight != 0;
}

void picker_note_held(const struct pick *pick) {
    struct site *site = &sites[pick->site];
    has_used_sites = true;
    site->live += pick->weight - pick->deferred;
    uint32_t left = site->growing_picks;
    site->growing_picks = site->live > site->high ? PICKS_AFTER_HIGH : left - (left > 0);
    site->high = larger(site->high, site->live);
}

void picker_note_freed(const struct pick *pick) {
    struct site *site = &sites[pick->site];
    site->live -= smaller(site->live, pick->weight - pick->deferred);
    bool is_young = own.clock - pick->born <= larger(2 * MIB, 8 * pick->size);
    site->young_deaths = is_young ? (uint32_t)smaller(site->young_deaths + 1, UINT16_MAX) : 0;
}

void picker_note_aged(const struct pick *pick) {
    sites[pick->site].young_deaths = 0;
}

void picker_charge(uint64_t now_ns, uint64_t cost_ns) {
    own.credit_ns += own.was_charged ? (int64_t)(now_ns - own.charged_ns) : FIRST_CREDIT;
    own.credit_ns -= (int64_t)smaller(cost_ns, DEAREST_PICK) * TIME_PER_COST;
    own.charged_ns = now_ns;
    own.was_charged = true;
    if (own.credit_ns < 0) {
        own.doublings += SHORTEST_STRETCH << own.doublings < LONGEST_STRETCH;
        own.credit_ns = SPARE_CREDIT / 4;
    } else if (own.credit_ns > SPARE_CREDIT && own.doublings) {
        own.doublings--;
        own.credit_ns /= 2;
    } else if (own.credit_ns > FIRST_CREDIT) {
        own.credit_ns = FIRST_CREDIT;
    }
}

void picker_start(void) {
    if (has_used_sites)
        memset(sites, 0, sizeof sites);
    has_used_sites = false;
    memset(&own, 0, sizeof own);
    picker_countdown = UNCOUNTED_START;
}
