// Makes one time axis of those of a rank's images and of their files of waits.
#ifndef NESTPROF_RUNDIR_TABLES_TIMELINE_H
#define NESTPROF_RUNDIR_TABLES_TIMELINE_H

#include "model/timeline.h"
#include "rundir/tables/wall.h"

struct time_entry_list {
    VECTOR(struct time_entry) entries;
};

// Of the rank that is being read. Zero is empty.
struct timelines {
    bool begun;
    struct table *table;
    double origin_ns;        // when the run began, on the clock of the rank's first image
    double first_ns, end_ns; // the life of its images, on that clock
    double offset_ns;        // from the present image's clock to that one
    VECTOR(struct image_bin) bins;
    struct time_entry_list image; // the present image's, to be moved as its cells are
    struct time_entry_list earlier;
};

// `origin_ns` is when the run began, on the image's clock. Call it between samples_add and
// wall_finish. Only the pauses of images that lead count as the rank's.
void timelines_add_image(struct timelines *timelines, const struct wall *wall, double origin_ns,
                         bool leads);

// `blocked` has a sample for each wait that counts, and `index_of` maps a wait's reference to it.
void timelines_add_waits(struct timelines *timelines, const struct wall *wall,
                         const struct arena_file *waits, const struct id_map *index_of,
                         const struct blocked_sample *blocked);

// Gives the rank its records, and leaves `timelines` empty.
void timelines_end_rank(struct timelines *timelines, struct profile *profile, uint32_t rank);

#endif
