// Whether a program's threads pay off: its parallel regions, serial sections and contended locks.
#ifndef NESTPROF_ANALYSIS_PARALLEL_THREAD_USE_H
#define NESTPROF_ANALYSIS_PARALLEL_THREAD_USE_H

#include "analysis/engine/listing.h"
#include "analysis/parallel/sections.h"

// Seconds are means over ranks. NAN is unknown.
struct section_row {
    enum section_kind kind;
    struct label place;
    const char *call;       // that takes the lock, or that the threads run; else NULL
    double time;            // for a lock, the mean thread's wait
    double lost;            // what perfect use of the threads would save
    double uneven;          // the part of that which the threads' totals of work explain
    double most, least;     // CPU time of the threads with most and least work
    double busiest, idlest; // their numbers, if they are the same in all ranks
    double threads;
    double rank; // the only one of several that has the section
};

// Borrows the profile.
struct thread_use {
    bool known;         // else the figures are NAN, and a warning says why
    double threads;     // that work side by side; the most of any rank
    double wall;        // seconds
    double undisturbed; // the same without waiting for cores
    double efficiency;  // the share of the threads' time in which they wait for no other
    double serial_time; // seconds
    VECTOR(struct section_row) rows, locks; // by falling `lost`
    struct listing texts;
};

// Fails only for a selection that does not fit the profile. Free the result either way.
bool thread_use_of(struct thread_use *use, const struct profile *profile,
                   const struct selection *selection, struct error *error);
void thread_use_free(struct thread_use *use);

#endif
