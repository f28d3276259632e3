// Which images make up which rank. A run without an MPI job is one rank.
#ifndef NESTPROF_FORMATS_RUNDIR_ROSTER_H
#define NESTPROF_FORMATS_RUNDIR_ROSTER_H

#include "formats/rundir/inventory.h"

#define NO_RANK NO_ID // of an image that is in none, while the roster is being made

struct member {
    const struct image *image;
    uint32_t rank;       // its number
    uint32_t first_rank; // the number of its world's rank 0, which is 0 unless that was spawned
    uint64_t job;        // tells apart the jobs of one run
    bool leads;          // is of the process that called MPI_Init, or else of the main one
};

struct roster_rank {
    uint32_t number;
    const struct member *members; // each job's together, and in order of their start
    size_t count;
};

// Borrows the inventory's images.
struct roster {
    bool is_job;
    bool has_counts;                  // the MPI shim saw some process start MPI
    uint32_t size;                    // the ranks that there should be
    VECTOR(struct member) members;    // by rank
    VECTOR(struct roster_rank) ranks; // those that left a record, in order
    double outside_cpu_ns;            // of launchers, and of other processes in no rank
};

void roster_make(struct roster *roster, const struct inventory *inventory);
void roster_free(struct roster *roster);

// How many members, from `first` on, are in the same job as that one.
size_t roster_job_length(const struct roster_rank *rank, size_t first);

#endif
