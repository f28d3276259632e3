// How the seconds of a rank's threads count towards the rank's wall time.
#ifndef NESTPROF_ANALYSIS_PARALLEL_WORKING_THREADS_H
#define NESTPROF_ANALYSIS_PARALLEL_WORKING_THREADS_H

#include "analysis/engine/crew.h"

// The threads fill `count` lanes, each as long as the wall time. Threads that follow each other
// share a lane, and one that only waits for others stands in where they leave a gap.
struct working_threads {
    double count; // a whole number, at least 1
    double wall;  // seconds
    // What no thread's time fills, in seconds of the budget: a lane whose thread has not started or
    // has ended, and the time before the first thread was seen or after the last.
    double absent, unseen;
    double firm, starting, standing_by, handing_over; // weights; ask working_weight
};

// Of the rank that the crew has just read.
struct working_threads working_threads(const struct crew *crew, const struct rank *rank);

// Seconds of the rank's budget for each second that the member spends in the activity.
double working_weight(const struct working_threads *working, const struct crew_member *member,
                      enum activity activity);

#endif
