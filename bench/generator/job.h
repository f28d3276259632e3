// The program that every generated rank runs: its timers, its call paths and their costs.
#ifndef NESTPROF_BENCH_GENERATOR_JOB_H
#define NESTPROF_BENCH_GENERATOR_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NONE UINT32_MAX

struct job_timer {
    uint32_t parent; // an earlier one, or NONE
    const char *mpi; // the routine, or NULL for a plain timer
    uint32_t calls;
};

// A frame of the call tree, which may have samples of its own.
struct job_frame {
    uint32_t parent; // an earlier one, or NONE
    uint16_t function, children, depth;
    uint32_t timer; // open there
    float samples;  // on the mean rank; 0 for most callers
};

struct job {
    uint32_t ranks, late_rank;
    uint32_t first_storing_rank; // from here on, ranks have a second source
    bool killed;                 // while all wait for the late rank
    struct job_timer *timers;
    struct job_frame *frames;
    uint32_t timer_count, frame_count;
    uint32_t late_frame, waiting_frame; // where the late rank works, and the others wait
    uint32_t first_rare_frame;          // from here on, a rank has one in RARITY
};

enum {
    RARITY = 5,
    RATE = 250,
    SECONDS = 600, // of work on the mean rank
};

// A rank has about `paths` timers and sampled call paths. The job is never freed.
struct job job_invent(uint32_t ranks, uint32_t paths);

double random_unit(uint64_t *state); // from 0 to 1

#endif
