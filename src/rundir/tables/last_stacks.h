// Works out where each thread of an unfinished image is, from what the sampler and the watcher last
// saw of it, and adds that to its rank's records of model/last_stacks.h.
#ifndef NESTPROF_RUNDIR_TABLES_LAST_STACKS_H
#define NESTPROF_RUNDIR_TABLES_LAST_STACKS_H

#include "rundir/files/inventory.h"
#include "rundir/tables/samples.h"

// Of `wall` it takes the arena, its threads and its last moment. `waits` may be empty.
void last_stacks_add(struct samples *samples, const struct image *image,
                     const struct timer_paths *timers, const struct wall *wall,
                     const struct arena_file *waits);

#endif
