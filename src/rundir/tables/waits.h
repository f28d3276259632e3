// Hands what the watcher saw of one image's blocked threads to the metric `wall`, the timeline
// and the last stacks.
#ifndef NESTPROF_RUNDIR_TABLES_WAITS_H
#define NESTPROF_RUNDIR_TABLES_WAITS_H

#include "rundir/files/inventory.h"
#include "rundir/tables/samples.h"
#include "rundir/tables/timeline.h"

// Call between samples_add and wall_finish. Damage costs the waits after it, with a warning.
void waits_add(struct samples *samples, const struct image *image, const struct timer_paths *timers,
               struct wall *wall, struct timelines *timelines);

#endif
