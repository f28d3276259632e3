// Ranks that MPI_Comm_spawn started. Each such world counts its own from 0.
#ifndef NESTPROF_RUNDIR_FACTS_SPAWNED_H
#define NESTPROF_RUNDIR_FACTS_SPAWNED_H

#include "model/profile.h"
#include "rundir/facts/membership.h"

// Moves them behind all other ranks, world by world. There is one of `placed` for each image.
void number_spawned_ranks(const struct inventory *inventory, struct member *placed);

// Says which they are, or that they are missing. Call once the samples and timers are in.
void describe_spawned_ranks(struct profile *profile, const struct membership *membership);

#endif
