#include "runtime/timers/lateness.h"

#include "runtime/core/lock.h"

enum {
    PROBES = 8
};

void lateness_begin(struct timer_tree *tree) {
    struct arena_lateness *stored = arena_add_blank(ARENA_LATENESS, sizeof *stored);
    if (!stored)
        return;
    signal_bits mask = lock_enter();
    tree->lateness = arena_allocate_private(sizeof *tree->lateness);
    if (tree->lateness)
        tree->lateness->stored = stored;
    lock_leave(mask);
}

// Each sample replaces the one that is held with the chance of its share of the weight.
void lateness_note_sample(arena_ref tally, uint64_t ns) {
    struct lateness *lateness = this_tree->retired ? NULL : this_tree->lateness;
    if (!lateness || (this_tree->open && timer_is_library_call(this_tree->open)))
        return;
    lateness->work_ns += ns;
    uint64_t lot = meeting_lot(0, ++lateness->work_samples_seen);
    if ((__uint128_t)lateness->work_ns * lot >> 32 <= ns)
        lateness->work = tally;
}

bool nestprof_private_find_group(struct lateness *lateness, uint64_t members, uint32_t size) {
    for (unsigned i = 0; i < LATENESS_GROUPS; i++) {
        unsigned index = (unsigned)((members + i) % LATENESS_GROUPS);
        struct arena_group *group = &lateness->stored->groups[index];
        if (!group->members) {
            UNORDERED_SET(group->size, size);
            LIVE_SET(group->members, members);
        }
        if (group->members == members) {
            lateness->group = index;
            return true;
        }
    }
    return false;
}

static struct arena_meeting *add_to_heap(struct lateness *lateness, uint64_t priority) {
    unsigned at = lateness->kept_count;
    if (at % MEETINGS_PER_PAGE == 0 &&
        !(lateness->page = arena_add_blank(ARENA_MEETINGS, sizeof *lateness->page)))
        return NULL;
    struct kept_meeting added = {priority, &lateness->page->items[at % MEETINGS_PER_PAGE]};
    for (; at && lateness->kept[(at - 1) / 2].priority > priority; at = (at - 1) / 2)
        lateness->kept[at] = lateness->kept[(at - 1) / 2];
    lateness->kept[at] = added;
    lateness->kept_count++;
    return added.stored;
}

static struct arena_meeting *replace_lowest(struct lateness *lateness, uint64_t priority) {
    struct kept_meeting *kept = lateness->kept, added = {priority, kept->stored};
    unsigned at = 0;
    for (unsigned child; (child = 2 * at + 1) < lateness->kept_count; at = child) {
        child +=
            child + 1 < lateness->kept_count && kept[child + 1].priority < kept[child].priority;
        if (kept[child].priority >= priority)
            break;
        kept[at] = kept[child];
    }
    kept[at] = added;
    return added.stored;
}

// NULL if the call is not among those to keep.
static struct arena_meeting *make_room(struct lateness *lateness, uint64_t priority) {
    // Once a call has been dropped for want of a page, more room would favour the later ones.
    bool may_grow = lateness->kept_count < MEETINGS_KEPT && !lateness->stored->threshold;
    struct arena_meeting *slot = may_grow ? add_to_heap(lateness, priority) : NULL;
    if (slot)
        return slot;
    bool wins = lateness->kept_count && priority > lateness->kept->priority;
    LIVE_SET(lateness->stored->threshold, wins ? lateness->kept->priority : priority);
    return wins ? replace_lowest(lateness, priority) : NULL;
}

void nestprof_private_offer_meeting(struct lateness *lateness, const struct timer *call,
                                    uint64_t ticks, uint64_t gap_ticks) {
    const struct arena_group *group = &lateness->stored->groups[lateness->group];
    __uint128_t priority =
        ((__uint128_t)gap_ticks << 32) / meeting_lot(group->members, group->meetings);
    struct arena_meeting *slot =
        make_room(lateness, priority > UINT64_MAX ? UINT64_MAX : (uint64_t)priority);
    if (!slot)
        return;
    uint64_t work_ns = lateness->work_ns;
    LIVE_SET(slot->timer, 0);
    LIVE_SET(slot->work, work_ns ? lateness->work : 0);
    LIVE_SET(slot->number, (uint32_t)group->meetings);
    LIVE_SET(slot->group, (uint16_t)lateness->group);
    LIVE_SET(slot->ticks, brief_of(ticks));
    LIVE_SET(slot->gap_ticks, brief_of(gap_ticks));
    LIVE_SET(slot->work_ns, brief_of(work_ns));
    LIVE_SET(slot->timer, call->ref);
}

// What loses its slot, or finds none, stays in its timer as a wait for an unknown rank.
void nestprof_private_waited(struct lateness *lateness, const struct timer *call, uint64_t ticks,
                             uint32_t peer) {
    uint64_t first = ((uint64_t)call->ref << 32 | peer) * UINT64_C(0x9e3779b97f4a7c15) >> 48;
    struct arena_awaited *all = lateness->stored->awaited, *least = &all[first % LATENESS_PEERS];
    for (unsigned i = 0; i < PROBES && least->timer; i++) {
        struct arena_awaited *slot = &all[(first + i) % LATENESS_PEERS];
        if (slot->timer == call->ref && slot->peer == peer) {
            UNORDERED_SET(slot->ticks, slot->ticks + ticks);
            return;
        }
        least = slot->ticks < least->ticks ? slot : least;
    }
    if (ticks <= least->ticks)
        return;
    LIVE_SET(least->timer, 0);
    LIVE_SET(least->peer, peer);
    LIVE_SET(least->ticks, ticks);
    LIVE_SET(least->timer, call->ref);
}
