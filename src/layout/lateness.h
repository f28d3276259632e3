// The arena's records of whom a rank waits for. The thread that started MPI is their only writer.
//
// In a collective that synchronises, the rank with the shortest call came last, so ranks must keep
// the same calls. Each numbers those among one group of ranks, and keeps the calls with the highest
// priority: the time since the group's last one, over a hash of the group and the number. That time
// is nearly the same on every rank, and a long stall is always kept.
#ifndef NESTPROF_LAYOUT_LATENESS_H
#define NESTPROF_LAYOUT_LATENESS_H

#include "layout/arena.h"

enum {
    LATENESS_GROUPS = 64, // later ones are not sampled
    LATENESS_PEERS = 256, // pairs of a place and a peer; the longest waits stay
    MEETINGS_PER_PAGE = 256,
    MEETING_PAGES = 4,
    MEETINGS_KEPT = MEETINGS_PER_PAGE * MEETING_PAGES,
    BRIEF_BITS = 10,
};

// A number to three digits: a shift over BRIEF_BITS bits.
typedef uint16_t brief_number;

static inline brief_number brief_of(uint64_t value) {
    int shift = value >> BRIEF_BITS ? 64 - BRIEF_BITS - __builtin_clzll(value) : 0;
    return (brief_number)((unsigned)shift << BRIEF_BITS | value >> shift);
}

static inline uint64_t brief_value(brief_number brief) {
    unsigned shift = brief >> BRIEF_BITS;
    return ((uint64_t)(brief & ((1U << BRIEF_BITS) - 1)) << shift) + (UINT64_C(1) << shift) / 2;
}

// Communicators with the same members are one group. Every field is live.
struct arena_group {
    uint64_t members; // a hash of their world ranks; 0 while the slot is free, and stored last
    uint64_t meetings;
    uint32_t size, reserved;
};

// The time of one place's calls that waited for one rank. Every field is live.
struct arena_awaited {
    arena_ref timer; // 0 while the slot is free or being changed
    uint32_t peer;   // in MPI_COMM_WORLD
    uint64_t ticks;
};

// At most one in an arena.
struct arena_lateness {
    struct arena_record record;
    uint32_t reserved;
    uint64_t threshold; // live: the highest priority that was not kept, in ticks
    struct arena_group groups[LATENESS_GROUPS];
    struct arena_awaited awaited[LATENESS_PEERS];
};

// One call of a collective. Every field is live, and the references may point forward.
struct arena_meeting {
    arena_ref timer; // 0 while the slot is free or being changed
    arena_ref work;  // the tally of a random sample since the last collective, outside MPI; or 0
    uint32_t number; // within its group
    uint16_t group;  // an index
    brief_number ticks, gap_ticks; // in the call, and since the end of the group's last one
    brief_number work_ns;          // the weight of all those samples
};

struct arena_meetings {
    struct arena_record record;
    uint32_t reserved;
    struct arena_meeting items[MEETINGS_PER_PAGE];
};

// From 1 to 2^32, evenly, and the same on every rank.
static inline uint64_t meeting_lot(uint64_t members, uint64_t number) {
    uint64_t mixed = members + number * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    return ((mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb) >> 32) + 1;
}

#endif
