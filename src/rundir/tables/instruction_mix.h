// Gives a rank the kinds of instruction that the samples of one image fell on.
#ifndef NESTPROF_RUNDIR_TABLES_INSTRUCTION_MIX_H
#define NESTPROF_RUNDIR_TABLES_INSTRUCTION_MIX_H

#include "rundir/tables/stacks.h"
#include "rundir/tables/timeline.h"

// While an image is read, they are entries like the timeline's, so that they move with its threads'
// paths: `bin` is the kind, and `us` the samples. `thread` and `node` are the tally's.
void instruction_mix_note(struct time_entry_list *list, struct stacks *stacks,
                          const struct arena_tally *tally, uint32_t thread, uint32_t node);

// Stores them, and frees the list.
void instruction_mix_end_image(struct time_entry_list *list, struct profile *profile, uint32_t rank,
                               const struct table *table);

#endif
