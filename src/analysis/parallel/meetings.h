// The MPI calls in which even the busiest rank waits, and whether their messages explain that.
#ifndef NESTPROF_ANALYSIS_PARALLEL_MEETINGS_H
#define NESTPROF_ANALYSIS_PARALLEL_MEETINGS_H

#include "analysis/engine/listing.h"

// Of the mean rank. Zero is unknown.
struct meetings {
    const char *call, *caller;     // of the call that takes longest
    double seconds, calls;         // of that one
    double bytes;                  // sent by all calls
    double most_transfer;          // seconds that all calls could take on a slow network
    double in_all, in_collectives; // seconds
    double sends, usual_size;      // point to point; nine in ten have at most so many bytes
};

// Names keep their text in `texts`.
struct meetings meetings_of(const struct profile *profile, struct selection selection,
                            struct listing *texts);

#endif
