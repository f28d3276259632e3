// Gathers the heap of every arena into a table of its own, so that it adds no path to those of
// time.
#ifndef NESTPROF_RUNDIR_TABLES_HEAP_H
#define NESTPROF_RUNDIR_TABLES_HEAP_H

#include "rundir/files/inventory.h"
#include "rundir/tables/creators.h"
#include "rundir/tables/samples.h"
#include "rundir/tables/workers.h"

struct heaps {
    struct samples cells; // only its table is filled, which has no column until a heap is recorded
    VECTOR(double) peaks; // by thread: the highest yet of the process that it leads
};

// One image, and where it belongs. All is borrowed.
struct heap_source {
    const struct image *image;
    const struct timer_paths *timers;   // with the arena
    const struct id_map *threads;       // as `struct wall` takes them
    double run_start_ns, last_known_ns; // on the image's CLOCK_MONOTONIC
    struct function_parts *parts;
    const struct creator_calls *calls; // as the samples have them
};

struct heaps heaps_begin(struct profile *profile, struct symbolizer *symbolizer); // adds the table
// Of the images of one process, only the highest has a peak, and only the last holds anything.
void heaps_add(struct heaps *heaps, const struct heap_source *source);
void heaps_end_batch(struct heaps *heaps);
void heaps_free(struct heaps *heaps);

#endif
