// Says where a killed job was at its end, and where a running one seems to hang.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/parallel/standing_words.h"

// A wait is long from the first of these on, or from the second if it is that share of the run.
#define LONG_SECONDS 60
#define LEAST_SECONDS 1
#define LEAST_SHARE 0.1

// Ranks need each other, so one long call of MPI is enough. Threads may be idle by design.
static bool stands_still(const struct standings *standings, double wall) {
    double limit = fmin(fmax(LEAST_SHARE * wall, LEAST_SECONDS), LONG_SECONDS);
    bool any = false, all = true;
    for (size_t i = 0; i < standings->groups.count; i++) {
        const struct standing *group = &standings->groups.items[i];
        bool held = (standing_waits(group) || group->whereabouts == FOUND_STOPPED) &&
                    !group->timed && group->seconds >= limit;
        if (group->helps)
            continue;
        if (held && group->part == PART_MPI)
            return true;
        any |= held;
        all &= held;
    }
    return any && all;
}

void find_standstill(struct inquiry *inquiry) {
    const struct profile *profile = inquiry->profile;
    // It needs no summary, and a member of a team lacks the other ranks.
    if (profile->complete || profile->summaries->making || profile->team->size > 1)
        return;
    AUTO(standings_free) struct standings standings;
    struct error ignored;
    if (!standings_of(&standings, profile, inquiry->selection, false, &ignored))
        return;
    AUTO_FREE char *words = standings_in_words(&standings);
    bool hangs = stands_still(&standings, inquiry->overview->wall);
    if (!words || (standings.is_running && !hangs))
        return;
    add_finding(inquiry, "%s %s.", standings.is_running ? "Now" : "At the end", words)->kind =
        hangs ? "hang" : inquiry->kind;
}
