// Divides a thread's blocked time, and its waits for a core on waking, among the waits that the
// watcher saw. One long sleep wakes once, so it must not share in what many brief waits suffer.
#ifndef NESTPROF_RUNDIR_TABLES_WAKE_UPS_H
#define NESTPROF_RUNDIR_TABLES_WAKE_UPS_H

#include <stddef.h>

// Times are nanoseconds.
struct watched_wait {
    double seen, looks; // by the watcher
    double in_gaps;     // the brief gaps before samples that met the thread in the same call

    double blocked, waking; // the results
};

struct time_off_cpu {
    double blocked, waking; // the results add up to these
    double in_long_gaps;    // between samples, beyond what counts as brief
};

// Some of the waits must have been seen.
void divide_among_waits(struct watched_wait *waits, size_t count, struct time_off_cpu time);

#endif
