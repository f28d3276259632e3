// Tells a member of a team which arenas to read, so that only the leader lists the directory.
#ifndef NESTPROF_PACK_ORDERS_H
#define NESTPROF_PACK_ORDERS_H

#include "model/batches.h"
#include "model/profile.h"
#include "rundir/facts/membership.h"

struct order {
    struct image image; // its links are to the leader's inventory
    uint32_t rank;      // an index into the run's ranks
    bool leads, may_name_program;
    double unseen_ns;
    double last_known_ns, run_start_ns; // on the image's CLOCK_MONOTONIC
    double end_of_delay_ns;             // the same, or 0
    double rank_wall, rank_delayed;     // seconds
    double axis_start_ns;               // where the timeline has 0, on the image's clock
    uint32_t first_rank; // the number that the run gives to rank 0 of its MPI_COMM_WORLD
    uint32_t number;     // of its rank; above the index where ranks are missing
};

// Owns its images.
struct orders {
    struct run_sampling {
        uint32_t clock, rate; // of the run's first sampled image, or ARENA_CLOCK_NONE
    } sampling;
    VECTOR(struct order) list; // by rank
    struct buffer counters;    // the only ones to keep, as choose_counters gives them; or empty
};

// For the leader, whose profile has the run's ranks and facts. Sends the others theirs.
struct orders orders_give(struct team *team, const struct profile *profile,
                          const struct inventory *inventory, const struct membership *membership);
struct orders orders_await(struct team *team);
void orders_free(struct orders *orders);

#endif
