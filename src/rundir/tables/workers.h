// Hangs the stacks of an OpenMP runtime's threads under the calls that started their regions.
//
// No sample says which call that was. A region that was seen under one path gets that path. One
// with several gives each the share that the starting thread spent there, and a warning says so.
#ifndef NESTPROF_RUNDIR_TABLES_WORKERS_H
#define NESTPROF_RUNDIR_TABLES_WORKERS_H

#include "rundir/tables/region_paths.h"
#include "rundir/tables/stacks.h"

// Moves the cells of one image. `threads` maps the references of its threads to the profile's. A
// node may then have several cells in a series.
void hang_workers(const struct stacks *stacks, const struct id_map *threads,
                  struct function_parts *parts);

#endif
