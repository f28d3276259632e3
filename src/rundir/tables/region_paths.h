// Rewrites the paths that go through an OpenMP runtime as the source reads:
//
//     caller, holder, region, and then the region's work or the runtime's waiting
//
// The runtime's frames above a body are left out. A holder or a region whose frame a tail call
// removed is put back.
#ifndef NESTPROF_RUNDIR_TABLES_REGION_PATHS_H
#define NESTPROF_RUNDIR_TABLES_REGION_PATHS_H

#include "model/profile.h"

// What each function of a profile is to OpenMP. Zero has seen none. The owner frees the vector.
struct function_parts {
    VECTOR(uint8_t) flags;
    bool any_runtime;
};

void function_parts_update(struct function_parts *parts, const struct profile *profile);

struct path_step {
    uint32_t frame;
    bool is_body; // a region, or a function that the runtime called
};

// Of one process. Set the first three fields, which are borrowed, and leave the rest zero.
struct region_paths {
    struct profile *profile;
    const struct table *table;
    struct function_parts *parts;

    VECTOR(struct region_site) sites; // where a thread calls the runtime
    struct id_map site_of;
    VECTOR(uint32_t) worked; // frames of the regions that were seen on threads of the runtime
    struct id_map worked_of;
    VECTOR(uint32_t) nodes;

    // The latest path that was rewritten, outermost first.
    VECTOR(struct path_step) steps;
    size_t timers;     // how many steps at its start are timers
    size_t first_body; // on a thread of the runtime, the step at which its work starts; else 0
};

// Show it every node with its time, and then settle it, before any path is rewritten.
void region_paths_survey(struct region_paths *paths, uint32_t node, double time);
void region_paths_settle(struct region_paths *paths);

// False if the runtime is not on the path.
bool region_paths_rewrite(struct region_paths *paths, uint32_t node);
void region_paths_free(struct region_paths *paths);

#endif
