#include "analysis/parallel/working_threads.h"

#include <math.h>

// A thread that adds less than this to the lanes gets none of its own: the others make room.
#define SMALLEST_LANE 0.25
// Unless it is among those that are alive together for this share of the run.
#define LASTING_CROWD 0.1
#define JOINING_THROUGHOUT 0.8

#define HANDING_OVER (ACTIVITY_BIT(ACTIVITY_JOINING) | ACTIVITY_BIT(ACTIVITY_CHILD))

// In the order in which they get room.
enum claim {
    CLAIM_FIRM,
    CLAIM_STARTING,     // MPI's start-up, which also stands in for the threads that come after it
    CLAIM_STANDING_BY,  // an overseer's sleep and the like
    CLAIM_HANDING_OVER, // waiting for the end of threads whose own time is counted
    CLAIM_NONE,
};

static enum claim claim_of(const struct crew_member *member, enum activity activity) {
    if (member->duty <= DUTY_OVERSEEING && activity == ACTIVITY_SETUP)
        return CLAIM_STARTING;
    if (member->duty == DUTY_WORKING)
        return activity == ACTIVITY_JOINING ? CLAIM_HANDING_OVER : CLAIM_FIRM;
    if (member->duty != DUTY_OVERSEEING)
        return CLAIM_NONE;
    if (ACTIVITY_BIT(activity) & (AT_WORK | IN_MPI | ACTIVITY_BIT(ACTIVITY_FILES)))
        return CLAIM_FIRM;
    return ACTIVITY_BIT(activity) & HANDING_OVER ? CLAIM_HANDING_OVER : CLAIM_STANDING_BY;
}

// The share of such seconds that the member may claim. An overseer stands in only while it is
// alone.
static double claimable(const struct crew_member *member, enum claim claim) {
    if (claim != CLAIM_STANDING_BY)
        return 1;
    double standing_by = 0;
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        standing_by += claim_of(member, activity) == claim ? member->seconds[activity] : 0;
    return standing_by > 0 ? fmin(fmax(member->alone, 0) / standing_by, 1) : 0;
}

// An OpenMP team is there from its first region to the end, however late that region comes.
static double team_size(const struct crew *crew) {
    const struct crew_member *members = crew->members.items, *end = members + crew->members.count;
    const struct crew_member *eldest = NULL;
    for (const struct crew_member *member = members; member < end; member++)
        if (member->duty == DUTY_WORKING && member->in_team && !member->first &&
            (!eldest || member->life > eldest->life))
            eldest = member;
    double size = 1;
    for (const struct crew_member *member = members; eldest && member < end; member++)
        size += member->duty == DUTY_WORKING && member->in_team && !member->first &&
                member->thread->pid == eldest->thread->pid && member->life > 0.9 * eldest->life;
    return size;
}

struct change {
    double time;
    int step; // in the number of threads alive
};

static int by_time(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : a->step - b->step;
}

// The most working threads that are alive at once, less one that joins the others meanwhile.
static double crowd_size(const struct crew *crew, double wall) {
    AUTO_FREE struct change *changes = allocate(2 * crew->members.count, sizeof *changes);
    AUTO_FREE double *seconds_with = allocate(crew->members.count + 1, sizeof *seconds_with);
    size_t count = 0;
    double joining = 0;
    for (size_t i = 0; i < crew->members.count; i++) {
        const struct crew_member *member = &crew->members.items[i];
        if (member->duty != DUTY_WORKING || !(member->thread->end > member->thread->start))
            continue;
        changes[count++] = (struct change){member->thread->start, 1};
        changes[count++] = (struct change){member->thread->end, -1};
        joining = fmax(joining, member_seconds(member, HANDING_OVER));
    }
    qsort(changes, count, sizeof *changes, by_time);
    int alive = 0;
    for (size_t i = 0; i + 1 < count; i++)
        seconds_with[alive += changes[i].step] += changes[i + 1].time - changes[i].time;
    double seconds = 0;
    for (size_t size = count / 2; size > 1; size--)
        if ((seconds += seconds_with[size]) >= LASTING_CROWD * wall)
            return (double)size - (joining >= JOINING_THROUGHOUT * seconds);
    return 1;
}

// Takes what it can of `room`, and returns the share of the claim that this is.
static double grant(double claim, double limit, double *room) {
    double granted = fmax(fmin(fmin(claim, limit), *room), 0);
    *room -= granted;
    return claim > 0 ? granted / claim : 0;
}

struct working_threads working_threads(const struct crew *crew, const struct rank *rank) {
    double claims[CLAIM_NONE + 1] = {0}, longest = 0, longest_working = 0, counted = 0;
    for (size_t i = 0; i < crew->members.count; i++) {
        const struct crew_member *member = &crew->members.items[i];
        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            claims[claim_of(member, activity)] +=
                member->seconds[activity] * claimable(member, claim_of(member, activity));
        longest = fmax(longest, member->life);
        if (member->duty == DUTY_WORKING) {
            longest_working = fmax(longest_working, member->life);
            counted++;
        }
    }
    struct working_threads working = {.count = 1,
                                      .wall = fmax(isnan(rank->wall) ? longest : rank->wall, 0)};
    double seen = fmin(longest, working.wall);
    working.unseen = working.wall - seen;
    if (!(seen > 0))
        return working;
    claims[CLAIM_FIRM] += claims[CLAIM_STARTING];
    working.count = crew->query->selection->threads.ranges.count
                        ? fmax(counted, 1)
                        : fmax(ceil(claims[CLAIM_FIRM] / seen - SMALLEST_LANE),
                               fmax(team_size(crew), crowd_size(crew, seen)));
    double room = working.count * seen;
    working.firm = grant(claims[CLAIM_FIRM], INFINITY, &room) / working.count;
    double others = working.count - 1,
           startup = fmin(fmax(rank->startup, 0), claims[CLAIM_STARTING]);
    working.starting =
        working.firm +
        others * grant(others * claims[CLAIM_STARTING], others * startup, &room) / working.count;
    working.standing_by =
        grant(claims[CLAIM_STANDING_BY], seen - longest_working, &room) / working.count;
    working.handing_over = grant(claims[CLAIM_HANDING_OVER], INFINITY, &room) / working.count;
    *(working.count > 1 ? &working.absent : &working.unseen) += room / working.count;
    return working;
}

double working_weight(const struct working_threads *working, const struct crew_member *member,
                      enum activity activity) {
    const double weights[] = {[CLAIM_FIRM] = working->firm,
                              [CLAIM_STARTING] = working->starting,
                              [CLAIM_STANDING_BY] = working->standing_by,
                              [CLAIM_HANDING_OVER] = working->handing_over,
                              [CLAIM_NONE] = 0};
    enum claim claim = claim_of(member, activity);
    return weights[claim] * claimable(member, claim);
}
