// Hangs the stacks of the program's own threads under the calls that created them.
//
// A thread that waits for work may get it from anywhere, so it hangs there only if its creator
// stays in the creating function. A library's and an interpreter's threads are left as they are.
#ifndef NESTPROF_RUNDIR_TABLES_CREATORS_H
#define NESTPROF_RUNDIR_TABLES_CREATORS_H

#include "rundir/tables/stacks.h"

// Where threads were put. Start with zeros, and free the map.
struct creator_calls {
    const struct table *table;
    struct id_map node_of_thread; // by the thread's record
};

// Moves the cells of one image. `threads` maps the references of its threads to the profile's.
void hang_under_creators(struct stacks *stacks, const struct id_map *threads,
                         struct creator_calls *calls);
// Moves the same threads to the same paths in another table.
void hang_likewise(struct stacks *stacks, const struct id_map *threads,
                   const struct creator_calls *calls);

#endif
