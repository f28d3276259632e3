// Works out the time of each timer of an arena, and where in the profile it belongs.
#ifndef NESTPROF_RUNDIR_TABLES_TIMER_PATHS_H
#define NESTPROF_RUNDIR_TABLES_TIMER_PATHS_H

#include "model/profile.h"
#include "rundir/files/arena_file.h"
#include "rundir/tables/library_callers.h"

struct timer_step {
    uint32_t parent; // an earlier step, or NO_ID
    uint32_t frame;  // NO_ID for a base or a counter, which is no level of its own
    double ns, longest_ns;
    bool inferred; // its parent was open on another thread
};

// Borrows the file.
struct timer_paths {
    const struct arena_file *file;
    struct timer_step *steps;        // one for each of the file's timers
    struct id_map step_of;           // by reference
    struct library_callers *callers; // filled by whoever places a stack under a timer
    double ns_per_read, setup_ns;
    bool lacked_space; // which has a warning of its own
    double lived_ns;   // of an image that never ended: how long its timers show that it ran; else 0
};

// A timer that is still open runs until the process was last seen, and `unseen_ns` more.
void timer_paths_build(struct timer_paths *paths, struct profile *profile,
                       const struct arena_header *header, const struct arena_file *file,
                       double unseen_ns);
void timer_paths_free(struct timer_paths *paths);

#endif
