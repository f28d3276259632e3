// Leaves the start that `run --delay` skipped out of the ranks' figures.
#ifndef NESTPROF_RUNDIR_FACTS_DELAY_H
#define NESTPROF_RUNDIR_FACTS_DELAY_H

#include "model/profile.h"
#include "rundir/facts/membership.h"

#define DELAY_WARNING_START "Nothing was sampled:"

// Call once the ranks have the wall time of their whole lives.
void describe_delay(struct profile *profile, const struct inventory *inventory,
                    const struct membership *membership);

// On the image's CLOCK_MONOTONIC; 0 in a run without a delay.
double end_of_delay_ns(const struct inventory *inventory, const struct arena_header *header);

// The part of a rank's wall time that lay in the delay.
double delayed_seconds(const struct inventory *inventory, const struct membership *membership,
                       const struct rank_members *rank);

#endif
