// How a program scales over runs with different numbers of ranks or threads, and what holds it
// back.
#ifndef NESTPROF_ANALYSIS_COMPARE_SCALING_H
#define NESTPROF_ANALYSIS_COMPARE_SCALING_H

#include "analysis/compare/runs.h"
#include "names/activity.h"

// Times are seconds; NAN is unknown. Ratios are against the first run.
struct scaled_run {
    struct run run;
    double ranks, threads; // threads are the busy ones of a rank
    double workers;        // what is scaled: ranks, or busy threads
    double time, speedup, efficiency, serial_fraction;
    double imbalance, communication, extra_work; // these add up to the time lost against ideal
    double lost[PART_COUNT];                     // the same loss, by the budget's parts
    double size, throughput;
    double heap; // bytes in a rank, only where the metric is one of the heap's
};

// Borrows the profiles.
struct scaling {
    bool weak;
    VECTOR(struct scaled_run) runs; // by rising workers, then size
    // By falling loss. A row's `self` is the seconds that it loses in the last run, its `total` its
    // time there, and its `position` its entry in `times`. It also holds the warnings. For the heap
    // these are bytes.
    struct listing listing;
    struct alignment times;
    VECTOR(const char *) sentences;
};

// On failure there is nothing to free.
bool scaling_of(struct scaling *scaling, const struct run *runs, size_t count,
                const struct selection *selection, bool weak, struct error *error);
void scaling_free(struct scaling *scaling);

#endif
