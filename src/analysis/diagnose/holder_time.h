// What else is known of a holder: the threads of its process, and the time at its line.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_HOLDER_TIME_H
#define NESTPROF_ANALYSIS_DIAGNOSE_HOLDER_TIME_H

#include "analysis/memory/holders.h"

// Those among the selected ones. The caller frees the list.
struct number_list threads_of_process(const struct memory *memory, const struct profile *profile,
                                      const struct selection *selection);

// Seconds of wall time, with all that the line calls; each is 0 where the profile cannot tell.
struct holder_time {
    double all;         // but not sleep and waits for others
    double work;        // the part that computes or reads
    double page_faults; // the part that touches fresh memory
};

struct holder_time holder_time_of(const struct holder *holder, const struct memory *memory,
                                  const struct profile *profile, const struct selection *selection);

#endif
