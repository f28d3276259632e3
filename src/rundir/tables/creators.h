// Hangs the stacks of the program's own threads under the calls that created them.
//
// A thread that waits for work may get it from anywhere, so it hangs there only if its creator
// stays in the creating function. A library's and an interpreter's threads are left as they are.
#ifndef NESTPROF_RUNDIR_TABLES_CREATORS_H
#define NESTPROF_RUNDIR_TABLES_CREATORS_H

#include "rundir/tables/stacks.h"

// Moves the cells of one image. `threads` maps the references of its threads to the profile's.
void hang_under_creators(struct stacks *stacks, const struct id_map *threads);

#endif
