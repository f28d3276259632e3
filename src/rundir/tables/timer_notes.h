// What a program told the timers besides time: its labels, and its misuses of them.
#ifndef NESTPROF_RUNDIR_TABLES_TIMER_NOTES_H
#define NESTPROF_RUNDIR_TABLES_TIMER_NOTES_H

#include "model/profile.h"
#include "rundir/files/arena_file.h"

// Zero has seen no arena.
struct timer_notes {
    struct dictionary seen;
    struct buffer misuses; // each is a byte for its kind, and two names that end in NUL
};

// Labels go straight into the profile.
void timer_notes_add(struct timer_notes *notes, struct profile *profile,
                     const struct arena_header *header, const struct arena_file *file);
struct buffer timer_notes_finish(struct timer_notes *notes); // the misuses, which the caller frees

void copy_labels(struct profile *profile, const struct profile *part);
// One note for each name, however many processes misused it.
void note_misuses(struct profile *profile, const struct buffer *misuses);

#endif
