#include "job.h"

#include "code.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    PATHS_PER_TIMER = 10,
    MOST_TIMERS = 2000,
    FEWEST_TIMERS = 4,
    DEEPEST = 40,
    RARE_SHARE = 10, // one in this many of a rank's paths is one that most ranks lack
};

double random_unit(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

static uint32_t random_below(uint64_t *state, uint32_t end) {
    return (uint32_t)(random_unit(state) * end);
}

// Timer 1 is where ranks wait for the late one, and every fourth after it is an MPI call too.
static void invent_timers(struct job *job, uint64_t *random) {
    static const char *const routines[] = {"MPI_Allreduce", "MPI_Isend", "MPI_Irecv", "MPI_Wait"};
    job->timers[0] = (struct job_timer){NONE, NULL, 1};
    for (uint32_t i = 1; i < job->timer_count; i++) {
        uint32_t parent = random_below(random, i);
        parent -= parent % 4 == 1;
        uint32_t calls = job->timers[parent].calls;
        job->timers[i] = (struct job_timer){parent, i % 4 == 1 ? routines[i / 4 % 4] : NULL,
                                            calls * (calls < 1000 ? 2 + i % 30 : 1)};
    }
}

// Mostly near the latest frame, as in a walk through real code.
static uint32_t choose_parent(const struct job *job, uint64_t *random, bool rare) {
    for (;;) {
        uint32_t parent = job->frame_count - 1;
        if (rare || random_unit(random) < 0.05)
            parent = random_below(random, rare ? job->first_rare_frame : job->frame_count);
        while (parent && random_unit(random) < 0.48)
            parent = job->frames[parent].parent;
        const struct job_frame *frame = &job->frames[parent];
        if (frame->depth < DEEPEST && frame->children < PLAIN_FUNCTIONS &&
            frame->function >= FIRST_PLAIN_FUNCTION)
            return parent;
    }
}

static struct job_frame *add_frame(struct job *job, uint32_t parent) {
    struct job_frame *above = &job->frames[parent], *frame = &job->frames[job->frame_count++];
    uint32_t function = (parent * 2654435761U >> 8) + 37U * above->children++;
    *frame = (struct job_frame){.parent = parent,
                                .function = FIRST_PLAIN_FUNCTION + function % PLAIN_FUNCTIONS,
                                .depth = above->depth + 1,
                                .timer = above->timer};
    return frame;
}

static void invent_frames(struct job *job, uint64_t *random, uint32_t common, uint32_t rare) {
    job->frames[job->frame_count++] = (struct job_frame){NONE, FIRST_PLAIN_FUNCTION, 0, 0, 0, 0};
    job->late_frame = job->frame_count;
    add_frame(job, 0)->function = LATE_FUNCTION;
    job->waiting_frame = job->frame_count;
    add_frame(job, 0)->function = WAITING_FUNCTION;
    job->frames[job->waiting_frame].timer = 1;
    double sum = 0;
    for (uint32_t sampled = 0; sampled < common;) {
        struct job_frame *frame = add_frame(job, choose_parent(job, random, false));
        if (frame->depth <= 3 || random_unit(random) < 0.02)
            frame->timer = random_below(random, job->timer_count);
        frame->timer -= frame->timer == 1;
        if (random_unit(random) < 0.5) {
            sum += frame->samples = (float)(1 / (0.002 + random_unit(random)));
            sampled++;
        }
    }
    for (uint32_t i = 0; i < job->frame_count; i++)
        job->frames[i].samples *= (float)(RATE * SECONDS / sum);
    job->first_rare_frame = job->frame_count;
    for (uint32_t i = 0; i < rare; i++)
        add_frame(job, choose_parent(job, random, true))->samples = 1;
}

struct job job_invent(uint32_t ranks, uint32_t paths) {
    uint64_t random = 1;
    uint32_t timers =
        (uint32_t)fmax(fmin(paths / (double)PATHS_PER_TIMER, MOST_TIMERS), FEWEST_TIMERS);
    uint32_t rare = ranks > 1 ? paths / RARE_SHARE : 0, common = paths - timers - rare;
    struct job job = {.ranks = ranks,
                      .late_rank = ranks * 37 / 100,
                      .timer_count = timers,
                      .timers = calloc(timers, sizeof *job.timers),
                      .frames = calloc(3 * (size_t)paths + 1000, sizeof *job.frames)};
    if (!job.timers || !job.frames)
        abort();
    invent_timers(&job, &random);
    invent_frames(&job, &random, common, RARITY * rare);
    return job;
}
