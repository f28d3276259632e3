// Turns an arena's counts of messages into extras of its rank (model/messages.h).
#ifndef NESTPROF_RUNDIR_TABLES_MESSAGES_H
#define NESTPROF_RUNDIR_TABLES_MESSAGES_H

#include "model/profile.h"
#include "rundir/files/arena_file.h"

// `rank` is an index. `first_rank` is the number that the run gives to rank 0 of the same world.
void messages_add(struct profile *profile, uint32_t rank, uint32_t first_rank,
                  const struct arena_file *file);

#endif
