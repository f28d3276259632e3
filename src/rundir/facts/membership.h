// Which images make up which rank. A run without an MPI job is one rank.
#ifndef NESTPROF_RUNDIR_FACTS_MEMBERSHIP_H
#define NESTPROF_RUNDIR_FACTS_MEMBERSHIP_H

#include "rundir/files/inventory.h"

#define NO_RANK NO_ID // of an image that is in none, while the membership is being made

struct member {
    const struct image *image;
    uint32_t rank;       // its number
    uint32_t first_rank; // the number of its world's rank 0, which is 0 unless that was spawned
    uint64_t job;        // tells apart the jobs of one run
    bool leads;          // is of the process that called MPI_Init, or else of the main one
};

struct rank_members {
    uint32_t number;
    const struct member *members; // each job's together, and in order of their start
    size_t count;
};

// Borrows the inventory's images.
struct membership {
    bool is_job;
    bool has_counts;                   // the MPI shim saw some process start MPI
    uint32_t size;                     // the ranks that there should be
    VECTOR(struct member) members;     // by rank
    VECTOR(struct rank_members) ranks; // those that left a record, in order
    double outside_cpu_ns;             // of launchers, and of other processes in no rank
};

void membership_make(struct membership *membership, const struct inventory *inventory);
void membership_free(struct membership *membership);

// How many members, from `first` on, are in the same job as that one.
size_t membership_job_length(const struct rank_members *rank, size_t first);

#endif
