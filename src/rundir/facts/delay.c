#include "rundir/facts/delay.h"

#include "base/quantity.h"
#include "rundir/facts/run_facts.h"

#include <math.h>

double end_of_delay_ns(const struct inventory *inventory, const struct arena_header *header) {
    const struct launch_record *launch = &inventory->launch;
    int64_t left = (int64_t)(launch->start_unix_ns + launch->delay_ns - header->start_unix_ns);
    return launch->delay_ns ? fmax((double)header->start_ns + (double)left, 0) : 0;
}

// The members are those of one job, and so of one host.
static double delayed_ns(const struct inventory *inventory, const struct member *members,
                         size_t count, bool since_launch) {
    double start = INFINITY, end = 0, until = 0;
    for (size_t i = 0; i < count; i++) {
        const struct arena_header *header = &members[i].image->header;
        int64_t late = (int64_t)(header->start_unix_ns - inventory_start_unix_ns(inventory));
        start = fmin(start, (double)header->start_ns - (since_launch ? (double)late : 0));
        end = fmax(end, last_known_ns(inventory, members[i].image));
        until = fmax(until, end_of_delay_ns(inventory, header));
    }
    if (since_launch) // whose wall time goes on until the launcher has seen the end
        end = fmax(end, start + (double)inventory->launch.wall_ns);
    return until > 0 ? fmax(fmin(until, end) - start, 0) : 0;
}

double delayed_seconds(const struct inventory *inventory, const struct membership *membership,
                       const struct rank_members *rank) {
    if (!membership->is_job)
        return delayed_ns(inventory, rank->members, rank->count, true) * 1e-9;
    double ns = 0;
    for (size_t first = 0, length; first < rank->count; first += length) {
        length = membership_job_length(rank, first);
        ns += delayed_ns(inventory, rank->members + first, length, false);
    }
    return ns * 1e-9;
}

// An unknown figure stays so.
static void take(double *figure, double seconds) {
    *figure = *figure < seconds ? 0 : *figure - seconds;
}

// Returns whether any of its processes lived past the delay.
static bool shorten(struct rank *rank, const struct inventory *inventory,
                    const struct membership *membership, const struct rank_members *listed) {
    bool outlasted = false;
    rank->cpu = 0; // the launcher's figure is for the whole run
    for (size_t i = 0; i < listed->count; i++) {
        const struct image *image = listed->members[i].image;
        const struct arena_header *header = &image->header;
        rank->cpu += (double)header->cpu_ns * 1e-9;
        outlasted |= last_known_ns(inventory, image) > end_of_delay_ns(inventory, header);
    }
    double skipped = delayed_seconds(inventory, membership, listed);
    take(&rank->wall, skipped);
    take(&rank->startup, skipped);
    if (rank->shutdown > rank->wall)
        rank->shutdown = rank->wall;
    if (!outlasted)
        rank->wall = rank->cpu = 0;
    return outlasted;
}

void describe_delay(struct profile *profile, const struct inventory *inventory,
                    const struct membership *membership) {
    const char *delay = profile_fact(profile, FACT_DELAY);
    if (!delay)
        return;
    bool outlasted = false, runs = false;
    double whole = 0;
    for (size_t i = 0; i < membership->ranks.count; i++) {
        whole = fmax(whole, profile->ranks.items[i].wall);
        outlasted |=
            shorten(&profile->ranks.items[i], inventory, membership, &membership->ranks.items[i]);
    }
    for (size_t i = 0; i < membership->members.count; i++)
        runs |= membership->members.items[i].image->alive;
    if (!outlasted && runs)
        profile_warn(profile, DELAY_WARNING_START " the delay of %s is not over yet.", delay);
    else if (!outlasted)
        profile_warn(profile,
                     DELAY_WARNING_START " the program ended after %s, within the delay of %s. "
                                         "Give a shorter --delay.",
                     in_seconds(whole).text, delay);
    else
        profile_warn(profile,
                     "Samples, waits, wall time and CPU time leave out the first %s (--delay). "
                     "Timers, MPI calls, counters and peak memory cover the whole run.",
                     delay);
}
