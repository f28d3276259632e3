// Tells the threads of a rank that do the program's work from those that only stand by.
#ifndef NESTPROF_ANALYSIS_ENGINE_CREW_H
#define NESTPROF_ANALYSIS_ENGINE_CREW_H

#include "analysis/engine/activities.h"

enum duty {
    DUTY_WORKING,    // also an OpenMP thread that was given nothing, in a team that works
    DUTY_OVERSEEING, // a process's first thread that leaves the work to others: a shell, a joiner
    DUTY_AWAITED,    // of a child process, whose working parent waits for it all along
    DUTY_IDLE,       // the program's own, but with nothing to do: a logger, a watchdog
    DUTY_HELPING,    // a library's idle helper, which no view shows unasked
};

// A thread. Its seconds are of all its paths, whichever the query has chosen.
struct crew_member {
    uint32_t series;
    const struct thread *thread;
    enum duty duty;
    double life, seconds[ACTIVITY_COUNT];
    double in_regions; // seconds of work in parallel regions; for a first thread, of waits too
    double unplaced;   // seconds on the CPU without a sample, where they need not be work
    double for_gil;    // seconds of its waits for locks that are for Python's GIL
    double alone;      // of an overseer: seconds of its life in which no working thread was alive
    bool first;        // of its process
    bool in_team;      // has been inside an OpenMP runtime
    bool in_program;   // has been in the executable or an interpreter, not in libraries alone
};

// Borrows the query, which must be of a sampled time.
struct crew {
    const struct query *query;
    uint8_t *activities;                // by node, with none left out
    uint8_t *traits;                    // by node
    VECTOR(struct crew_member) members; // after a read: one for each of the series, in their order
};

void crew_open(struct crew *crew, const struct query *query);
// `series` are those of one rank. Threads that --thread has asked for all count as working.
void crew_read(struct crew *crew, const uint32_t *series, size_t series_count);
void crew_close(struct crew *crew);

// Whether views of the query leave out the threads of DUTY_HELPING.
bool query_hides_helpers(const struct query *query);

// The thread's seconds in these ACTIVITY_BITs.
double member_seconds(const struct crew_member *member, unsigned activities);

#endif
