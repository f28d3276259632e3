// What the samples of `run --event` miss, and on which ranks each event was counted at all.
#ifndef NESTPROF_RUNDIR_TABLES_EVENTS_H
#define NESTPROF_RUNDIR_TABLES_EVENTS_H

#include "rundir/tables/samples.h"

// Whether a source, by its number, is an event that no thread could count. It must get no column.
bool event_went_uncounted(const struct arena_file *file, size_t source);

// Call after samples_add. `rank` is the number of the image's rank.
void events_add(struct samples *samples, const struct wall *wall, uint32_t rank);

#endif
