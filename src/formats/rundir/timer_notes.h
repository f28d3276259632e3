// Turns the labels of an arena into facts, and the misuse of its timers into warnings.
#ifndef NESTPROF_FORMATS_RUNDIR_TIMER_NOTES_H
#define NESTPROF_FORMATS_RUNDIR_TIMER_NOTES_H

#include "formats/rundir/arena_file.h"
#include "model/profile.h"

// `warned` holds the names that have their warning, and lasts over all the arenas of a run.
void add_timer_notes(struct profile *profile, const struct arena_header *header,
                     const struct arena_file *file, struct dictionary *warned);

#endif
