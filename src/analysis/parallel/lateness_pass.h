// Splits each rank's time in MPI, and finds for whom it waits at each place.
#ifndef NESTPROF_ANALYSIS_PARALLEL_LATENESS_PASS_H
#define NESTPROF_ANALYSIS_PARALLEL_LATENESS_PASS_H

#include "analysis/engine/query.h"

enum {
    PEER_HIDDEN = -1,  // by a wildcard, or a call that waits for several
    PEER_SEVERAL = -2, // stands for the peers of rows that had no room
};

// These are all doubles, as a pass's results are, and may come from a file. Times are seconds.
struct place_wait {
    double seconds;      // 0 past a rank's last row
    double caller, call; // frames
    double peer;         // a rank's number, or one of the above
};

struct rank_waits {
    double in_mpi;
    double in_meetings, for_peers; // waiting: in collectives that synchronise, and in other calls
    double untold;                 // in such collectives, but not covered by their sample
    // Of samples before collectives that are far enough apart: its own, and what it lacks of the
    // busiest member's.
    double work, less_work;
    struct place_wait rows[];
};

struct lateness_numbers {
    double *of_ranks;
    size_t row_count; // of each rank
    // By node of the samples, in seconds of the mean rank: what the last rank did before sampled
    // collectives, and what their mean member did. NULL without samples.
    double *of_last, *of_members;
};

// The query must have all ranks, and the table of samples if there is one. Every member of a team
// must call it.
struct lateness_numbers lateness_numbers_of(const struct query *query);
void lateness_numbers_free(struct lateness_numbers *numbers);

const struct rank_waits *waits_of_rank(const struct lateness_numbers *numbers, size_t index);

#endif
