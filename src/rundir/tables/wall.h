// Makes the metric `wall` of one image: each thread's lifetime, as its clocks divide it, laid on
// the paths that the samples found. model/states.h has the result's form.
#ifndef NESTPROF_RUNDIR_TABLES_WALL_H
#define NESTPROF_RUNDIR_TABLES_WALL_H

#include "model/states.h"
#include "rundir/files/arena_file.h"

#define UNSAMPLED "[unsampled]"

// Set the fields up to the gap, which are borrowed, and leave the rest zero.
struct wall {
    struct profile *profile;
    struct table *table;
    const struct arena_header *header;
    const struct arena_file *file;
    // Maps the references of the file's threads, and 0 for the process, to threads of the profile.
    const struct id_map *threads;
    double last_known_ns;   // when the image was last known to live, on its CLOCK_MONOTONIC
    double end_of_delay_ns; // on the same clock, or 0

    uint32_t column;
    VECTOR(struct account) accounts; // none if the arena has no clocks
    struct id_map account_of;
    VECTOR(struct tally_piece) tally_pieces; // by rising tally
};

// Time of the sampler's clock.
struct sampled_time {
    arena_ref thread; // 0 for the process
    arena_ref tally;  // 0 for time without a stack; tallies come in the file's order
    uint32_t node;
    uint32_t cell;  // that has the node in the thread's series and can take `wall` too, or NO_ID
    bool in_kernel; // all of it
    uint64_t ns, samples;
};

// Samples of a thread that was off the CPU, and not for want of a core.
struct blocked_sample {
    arena_ref thread;
    uint32_t node; // the end of the call path
    enum state state;
    const char *file; // or NULL
    uint64_t request_size;
    double ns; // an estimate, which is scaled to the thread's exact time
    uint64_t samples;
};

struct blocked_totals {
    double ns;
    double unseen_ns; // the part that is on no path
};

// For an image whose samples count. Without this call, the others do nothing.
void wall_open(struct wall *wall);

bool wall_has_clocks(const struct wall *wall, arena_ref thread); // else its time is left out
void wall_add_sampled(struct wall *wall, struct sampled_time time);
void wall_add_blocked(struct wall *wall, struct blocked_sample sample);

enum state state_of_wait(const struct arena_wait *wait);

struct wall_place {
    uint32_t thread, node; // the node is NO_ID for time that `wall` does not have
};

// Where such time goes, with its state. `ref` is a tally, or a thread for time without a stack, and
// `state` an enum arena_state or ARENA_UNSET; neither need be sound. Call these before wall_finish.
struct wall_place wall_place_sampled(const struct wall *wall, arena_ref ref, int state);
struct wall_place wall_place_blocked(const struct wall *wall, struct blocked_sample sample);

// Adds the cells, and frees what `wall` holds.
struct blocked_totals wall_finish(struct wall *wall);

#endif
