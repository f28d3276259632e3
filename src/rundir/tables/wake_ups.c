#include "rundir/tables/wake_ups.h"

#include <math.h>

static double beyond_gaps(const struct watched_wait *wait) {
    return fmax(wait->seen - wait->in_gaps, 0);
}

// Gives each wait its part of the long gaps as `blocked`, and returns their sum.
static double give_long_gaps(struct watched_wait *waits, size_t count, double ns) {
    double claimed = 0;
    for (size_t i = 0; i < count; i++)
        claimed += beyond_gaps(&waits[i]);
    double given = fmin(fmax(ns, 0), claimed);
    for (size_t i = 0; i < count; i++)
        waits[i].blocked = given > 0 ? beyond_gaps(&waits[i]) * given / claimed : 0;
    return given;
}

// A look stands for all the time since the one before, so a long wait may seem that much longer.
static double seen_brief(const struct watched_wait *wait) {
    double one_look = wait->seen / fmax(wait->looks, 1);
    return fmax(wait->seen - wait->blocked - fmin(wait->blocked, one_look), 0);
}

void divide_among_waits(struct watched_wait *waits, size_t count, struct time_off_cpu time) {
    double all = time.blocked + time.waking, seen = 0, brief = 0;
    double rest = all - give_long_gaps(waits, count, fmin(time.in_long_gaps, time.blocked));
    for (size_t i = 0; i < count; i++) {
        seen += waits[i].seen;
        brief += seen_brief(&waits[i]);
    }
    // The brief waits take the rest, but each no more than the watcher or the samples can support.
    double left = rest;
    for (struct watched_wait *wait = waits; wait < waits + count; wait++) {
        double own = seen_brief(wait), most = fmax(own * all / seen, wait->in_gaps);
        wait->waking = own > 0 ? fmin(rest * own / brief, most) : 0;
        left -= wait->waking;
    }
    for (struct watched_wait *wait = waits; wait < waits + count; wait++) {
        double share = wait->waking + fmax(left, 0) * wait->seen / seen;
        wait->waking = rest > 0 ? share * fmin(time.waking / rest, 1) : 0;
        wait->blocked += share - wait->waking;
    }
}
