// Records whom a rank waits for, in the fixed room of layout/lateness.h. Only the thread that
// started MPI has this state, so nothing here needs a lock. Times are ticks of the timers' clock.
#ifndef NESTPROF_RUNTIME_TIMERS_LATENESS_H
#define NESTPROF_RUNTIME_TIMERS_LATENESS_H

#include "layout/lateness.h"
#include "runtime/timers/tree.h"

enum {
    KNOWN_REQUESTS = 256
};

struct kept_meeting {
    uint64_t priority;
    struct arena_meeting *stored;
};

// The adapter's note of the peer of a request.
struct known_request {
    uintptr_t handle;
    uint64_t era; // valid while that is the present one
    int peer;
};

struct lateness {
    struct arena_lateness *stored;
    unsigned group;                      // of the latest collective
    uint64_t ended_at[LATENESS_GROUPS];  // each group's latest
    uint64_t work_ns, work_samples_seen; // the first since the latest collective
    arena_ref work;
    unsigned kept_count;
    struct arena_meetings *page;             // the one that is being filled
    struct kept_meeting kept[MEETINGS_KEPT]; // a heap, with the lowest priority first
    uint64_t era;
    struct known_request requests[KNOWN_REQUESTS];
};

// Gives the tree its state, if there is room.
void lateness_begin(struct timer_tree *tree);

// For each sample of the calling thread. Signal safe.
void lateness_note_sample(arena_ref tally, uint64_t ns);

#pragma GCC visibility push(default)
// These keep errno. The first makes the group the latest, and is false when there is no room.
bool nestprof_private_find_group(struct lateness *lateness, uint64_t members, uint32_t size);
void nestprof_private_offer_meeting(struct lateness *lateness, const struct timer *call,
                                    uint64_t ticks, uint64_t gap_ticks);
void nestprof_private_waited(struct lateness *lateness, const struct timer *call, uint64_t ticks,
                             uint32_t peer);
#pragma GCC visibility pop

// After a collective that synchronises a group, and took `ticks`.
static inline void lateness_meet(struct lateness *lateness, const struct timer *call,
                                 uint64_t ticks, uint64_t members, uint32_t size) {
    struct arena_group *groups = lateness->stored->groups;
    if (groups[lateness->group].members != members &&
        !nestprof_private_find_group(lateness, members, size))
        return;
    struct arena_group *group = &groups[lateness->group];
    UNORDERED_SET(group->meetings, group->meetings + 1);
    uint64_t end = call->stored.started + ticks, *latest = &lateness->ended_at[lateness->group];
    // The clock of frequent calls mostly stands still.
    if (end > *latest) {
        uint64_t gap = end - *latest;
        *latest = end;
        if ((__uint128_t)gap << 32 >
            (__uint128_t)lateness->stored->threshold * meeting_lot(members, group->meetings))
            nestprof_private_offer_meeting(lateness, call, ticks, gap);
    }
    UNORDERED_SET(lateness->work_ns, 0);
}

#endif
