// Decides when the watcher looks next, and keeps it to its share of the cores. Times are
// nanoseconds.
#ifndef NESTPROF_WATCHER_PACE_H
#define NESTPROF_WATCHER_PACE_H

#include <stdbool.h>
#include <stdint.h>

struct look_result {
    bool saw_new_wait;
    unsigned running_threads;
    unsigned first_waits; // threads that were never before found blocked
};

struct pace {
    uint64_t started, latest, latest_new_wait; // on CLOCK_MONOTONIC
    uint64_t cpu;                              // the watcher's, at the latest look
    double credit;                             // CPU time that it may still spend
    double usual_cost;                         // of a look
    double cores;                              // that the program keeps busy lately
    double most_cores;
    unsigned threads_excused;
    unsigned short random[3];
};

struct pace pace_begin(uint64_t now, uint64_t cpu);

// Call after each look. Returns how long to pause.
uint64_t pace_next(struct pace *pace, uint64_t now, uint64_t cpu, struct look_result look);

#endif
